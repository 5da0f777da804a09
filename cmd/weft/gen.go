package main

import (
	"context"

	"github.com/weft/weft/internal/gen"
)

func genCommand() command {
	return command{
		name:    "gen",
		args:    "[packages]",
		summary: "write the generated code",
		help: `Gen writes weft_gen.go and weft_gen_test.go in each package that has woven types,
and removes output that is no longer needed. It touches only files that change.
If any package has an error, it reports them all and writes nothing.`,
		setup: noFlags(runGen),
	}
}

func runGen(ctx context.Context, env *env, patterns []string) error {
	changes, err := pendingChanges(ctx, env, patterns)
	if err != nil {
		return err
	}
	return apply(changes)
}

func pendingChanges(ctx context.Context, env *env, patterns []string) ([]change, error) {
	pkgs, err := gen.Run(ctx, env.genConfig(patterns))
	if err != nil {
		return nil, err
	}
	return outputChanges(pkgs)
}
