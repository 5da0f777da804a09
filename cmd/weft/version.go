package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
)

func runVersion(_ context.Context, env *env, args []string) error {
	if len(args) > 0 {
		return errors.New("version takes no arguments; remove them")
	}
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	_, err := fmt.Fprintln(env.stdout, "weft", version, runtime.Version())
	return err
}
