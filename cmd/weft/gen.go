package main

import (
	"context"
	"go/token"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/gen"
)

func runGen(ctx context.Context, env *env, patterns []string) error {
	changes, err := pendingChanges(ctx, env, patterns)
	if err != nil {
		return err
	}
	return apply(changes)
}

func runCheck(ctx context.Context, env *env, patterns []string) error {
	changes, err := pendingChanges(ctx, env, patterns)
	if err != nil {
		return err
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

func pendingChanges(ctx context.Context, env *env, patterns []string) ([]change, error) {
	pkgs, err := gen.Run(ctx, env.genConfig(patterns))
	if err != nil {
		return nil, err
	}
	return outputChanges(pkgs)
}
