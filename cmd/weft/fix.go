package main

import (
	"context"
	"errors"

	"github.com/weft/weft/internal/fix"
)

func runFix(ctx context.Context, env *env, patterns []string) error {
	plan, err := fix.Prepare(ctx, env.genConfig(patterns))
	if err != nil {
		return errors.Join(err, errors.New("nothing was changed"))
	}
	output, err := outputChanges(plan.Generated)
	if err != nil {
		return err
	}
	changes := append(sourceChanges(plan.Sources), output...)
	if err := apply(changes); err != nil {
		return err
	}

	for _, edit := range plan.Edits {
		env.printf("%s: %s\n", env.rel(edit.Path), edit.What)
	}
	for _, c := range output {
		what := "generated"
		if c.after == nil {
			what = "removed"
		}
		env.printf("%s: %s\n", env.rel(c.path), what)
	}
	if len(changes) == 0 {
		env.printf("Nothing to change.\n")
	}
	if len(plan.Todo) > 0 {
		env.printf("\nLeft for you:\n%s", env.lines(plan.Todo))
	}
	if len(plan.Edits) > 0 {
		env.printf("\nNext, run `go tool weft vet ./...`, which finds calls that would bypass the advice.\n")
	}
	return nil
}
