package main

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/gen"
)

func runExplain(ctx context.Context, env *env, args []string) error {
	var selectors, patterns []string
	for _, arg := range args {
		if isSelector(arg) {
			selectors = append(selectors, arg)
		} else {
			patterns = append(patterns, arg)
		}
	}
	if len(selectors) > 0 && len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	pkgs, err := gen.Run(ctx, env.genConfig(patterns))
	if err != nil {
		return err
	}
	var methods []gen.Method
	for _, pkg := range pkgs {
		methods = append(methods, pkg.Methods...)
	}
	if len(methods) == 0 {
		return errors.New("found no advised method; name the packages that have them, as in `go tool weft explain ./...`")
	}
	for _, selector := range selectors {
		if !slices.ContainsFunc(methods, func(m gen.Method) bool { return selects(selector, m) }) {
			return fmt.Errorf("no advised method matches %s; run `go tool weft explain ./...` to see them all", selector)
		}
	}

	var table strings.Builder
	line := func(pos token.Position) string { return fmt.Sprintf("%s:%d", env.rel(pos.Filename), pos.Line) }
	for _, m := range methods {
		if len(selectors) > 0 && !slices.ContainsFunc(selectors, func(s string) bool { return selects(s, m) }) {
			continue
		}
		fmt.Fprintf(&table, "%s.%s\n", m.Type, m.Name)
		for i, a := range m.Chain {
			fmt.Fprintf(&table, "  %d.\t%s\t%s (%s)\t%s\n", i+1, a.Stage, line(a.Pos), a.Origin, strings.TrimSpace(a.Name+" "+a.Args))
		}
		fmt.Fprintf(&table, "  %d.\tbody\t%s\t%s\n%s\n", len(m.Chain)+1, line(m.Pos), m.Body, jobNote(m))
	}
	table.WriteString("Advisors that are registered on the App join these chains at run time.\n")
	w := tabwriter.NewWriter(env.stdout, 0, 0, 2, ' ', 0)
	_, err = io.WriteString(w, table.String())
	return errors.Join(err, w.Flush())
}

// jobNote says which advice of a job acts when it is enqueued.
func jobNote(m gen.Method) string {
	if !slices.ContainsFunc(m.Chain, func(a gen.Advice) bool { return a.Name == "job" }) {
		return ""
	}
	var guards []string
	for _, a := range m.Chain {
		if guardStage.MatchString(a.Stage) {
			guards = append(guards, a.Name)
		}
	}
	return fmt.Sprintf("  At the enqueue: %s. The rest acts at each run.\n", strings.Join(append(guards, "job"), ", "))
}

var guardStage = regexp.MustCompile(`^(auth|validate|limit|fallback|dedupe)\b`)

// isSelector tells Type, Type.Method and pkg.Type.Method from a package pattern.
func isSelector(arg string) bool {
	return !slices.ContainsFunc(strings.Split(arg, "."), func(word string) bool { return !token.IsIdentifier(word) }) && arg != "all" && arg != "work"
}

func selects(selector string, m gen.Method) bool {
	pkg := filepath.Base(filepath.Dir(m.Pos.Filename))
	return slices.ContainsFunc([]string{m.Type, m.Type + "." + m.Name, m.Type + "." + directive.BodyPrefix + m.Name}, func(name string) bool {
		return strings.EqualFold(name, selector) || strings.EqualFold(pkg+"."+name, selector)
	})
}
