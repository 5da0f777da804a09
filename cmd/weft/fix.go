package main

import (
	"context"
	"errors"

	"github.com/weft/weft/internal/fix"
)

func fixCommand() command {
	return command{
		name:    "fix",
		args:    "[packages]",
		summary: "adopt ordinary methods that have directives",
		help: `Fix renames each ordinary method that a directive applies to from X to doX, adds
the weft field to its type and a //go:generate line to its package, and runs gen.
Callers stay as they are. It says what it changed and where weave must be called.
If the result would not compile, it changes nothing.`,
		setup: noFlags(runFix),
	}
}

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
