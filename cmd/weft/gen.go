package main

import (
	"cmp"
	"context"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/gen"
	"github.com/weft/weft/internal/vet"
)

func runGen(ctx context.Context, env *env, patterns []string) error {
	pkgs, changes, err := pendingChanges(ctx, env, patterns)
	if err == nil {
		err = apply(changes)
	}
	if err != nil {
		return err
	}
	return checkEscapes(ctx, env, patterns, pkgs)
}

// checkEscapes needs the generated files on disk. If the packages do not compile yet, the
// compiler says why.
func checkEscapes(ctx context.Context, env *env, patterns []string, pkgs []gen.Package) error {
	hasTx := func(m gen.Method) bool {
		return slices.ContainsFunc(m.Chain, func(a gen.Advice) bool { return a.Name == "tx" })
	}
	pkgs = slices.DeleteFunc(pkgs, func(p gen.Package) bool { return len(p.Methods) == 0 })
	if len(pkgs) == 0 || !slices.ContainsFunc(pkgs, func(p gen.Package) bool { return slices.ContainsFunc(p.Methods, hasTx) }) && !vet.UsesDatasource(pkgs[0].Dir) {
		return nil
	}
	findings, err := vet.Escapes(ctx, env.dir, patterns)
	if err != nil { // which another package may have caused
		var dirs []string
		for _, p := range pkgs {
			dirs = append(dirs, p.Dir)
		}
		findings, _ = vet.Escapes(ctx, env.dir, dirs)
	}
	var faults directive.Errors
	for _, f := range findings {
		faults = append(faults, &directive.Error{Pos: f.Pos, Msg: f.Message})
	}
	return cmp.Or(ctx.Err(), faults.Err())
}

func runCheck(ctx context.Context, env *env, patterns []string) error {
	pkgs, changes, err := pendingChanges(ctx, env, patterns)
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		return checkEscapes(ctx, env, patterns, pkgs)
	}
	fix := "run `go tool weft " + strings.Join(append([]string{"gen"}, patterns...), " ") + "`"
	var faults directive.Errors
	for _, c := range changes {
		name := filepath.ToSlash(env.rel(c.path))
		state, from, to := "stale", "a/"+name, "b/"+name
		switch {
		case c.before == nil:
			state, from = "missing", "/dev/null"
		case c.after == nil:
			state, to = "obsolete", "/dev/null"
		}
		env.printf("%s", udiff.Unified(from, to, string(plain(c.before)), string(c.after)))
		faults = append(faults, &directive.Error{Pos: token.Position{Filename: c.path}, Msg: "the generated file is " + state, Fix: fix})
	}
	return faults.Err()
}

func pendingChanges(ctx context.Context, env *env, patterns []string) ([]gen.Package, []change, error) {
	pkgs, err := gen.Run(ctx, env.genConfig(patterns))
	if err != nil {
		return nil, nil, err
	}
	changes, err := outputChanges(pkgs)
	return pkgs, changes, err
}
