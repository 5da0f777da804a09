package main

import (
	"context"
	"flag"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/vet"
)

func vetCommand() command {
	return command{
		name:    "vet",
		args:    "[-fix] [packages]",
		summary: "report code that bypasses or starves advice",
		help: `Vet reports, outside tests and generated code: a doX body that is used directly;
a woven type whose weave is never called, or whose weave error is dropped; a
*gin.Context that is passed as the ctx of an advised method or of weft's own API;
SQL that would miss its transaction, because a GORM query has no WithContext or
the result of datasource.New is dropped; and a cached body that reads a context
value. The comment //weftvet:ignore exempts a statement or a declaration.
`,
		setup: func(flags *flag.FlagSet) runFunc {
			mend := flags.Bool("fix", false, "apply the suggested fixes, and report what is left")
			return func(ctx context.Context, env *env, patterns []string) error {
				return runVet(ctx, env, patterns, *mend)
			}
		},
	}
}

func runVet(ctx context.Context, env *env, patterns []string, mend bool) error {
	findings, err := vet.Run(ctx, env.dir, patterns)
	if err != nil {
		return err
	}
	var left directive.Errors
	for _, f := range findings {
		if !mend || len(f.Edits) == 0 {
			left = append(left, &directive.Error{Pos: f.Pos, Msg: f.Message})
		}
	}
	if mend {
		sources, err := vet.Fixed(findings)
		if err != nil {
			return err
		}
		changes := sourceChanges(sources)
		if err := apply(changes); err != nil {
			return err
		}
		for _, c := range changes {
			env.printf("%s: fixed\n", env.rel(c.path))
		}
	}
	return left.Err()
}
