package main

import (
	"context"
	"flag"

	"github.com/weft/weft/internal/directive"
	"github.com/weft/weft/internal/vet"
)

func setupVet(flags *flag.FlagSet) runFunc {
	fix := flags.Bool("fix", false, "apply the suggested fixes, and report what is left")
	return func(ctx context.Context, env *env, patterns []string) error {
		return runVet(ctx, env, patterns, *fix)
	}
}

func runVet(ctx context.Context, env *env, patterns []string, fix bool) error {
	findings, err := vet.Run(ctx, env.dir, patterns)
	if err != nil {
		return err
	}
	var left directive.Errors
	for _, f := range findings {
		if !fix || len(f.Edits) == 0 {
			left = append(left, &directive.Error{Pos: f.Pos, Msg: f.Message})
		}
	}
	if fix {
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
