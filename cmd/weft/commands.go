package main

import (
	"context"
	"flag"
)

// A command is one subcommand, such as gen.
type command struct {
	name    string
	args    string // for the usage line
	summary string
	help    string
	// setup declares the command's flags, and returns what runs it.
	setup func(*flag.FlagSet) runFunc
}

type runFunc func(ctx context.Context, env *env, args []string) error

var commands = []command{
	{
		name:    "gen",
		args:    "[packages]",
		summary: "write the generated code",
		help: `Gen writes weft_gen.go and weft_gen_test.go in each package that has woven types,
and removes output that is no longer needed. It touches only files that change.
If any package has an error, it reports them all and writes nothing.`,
		setup: noFlags(runGen),
	},
	{
		name:    "check",
		args:    "[packages]",
		summary: "fail, with a diff, if gen would change anything",
		help: `Check prints what gen would change as a unified diff, and fails if a generated
file is stale, missing or obsolete. It writes nothing. Line endings do not count.`,
		setup: noFlags(runCheck),
	},
	{
		name:    "explain",
		args:    "[Type | Type.Method] [packages]",
		summary: "show the advice of methods in run order",
		help: `Explain lists each method's advice, outermost first, with its stage and the line
it comes from. It reads the directives, not the generated code.`,
		setup: noFlags(runExplain),
	},
	{
		name:    "fix",
		args:    "[packages]",
		summary: "adopt ordinary methods that have directives",
		help: `Fix renames each ordinary method that a directive applies to from X to doX, adds
the weft field to its type and a //go:generate line to its package, and runs gen.
Callers stay as they are. It says what it changed and where weave must be called.
If the result would not compile, it changes nothing.`,
		setup: noFlags(runFix),
	},
	{
		name:    "vet",
		args:    "[-fix] [packages]",
		summary: "report code that bypasses advice or hides data from it",
		help: `Vet reports, outside tests and generated code: a doX body that is used directly;
a woven type whose weave is never called, or whose weave error is dropped; a
*gin.Context that is passed as the ctx of an advised method or of weft's own API;
SQL that would miss its transaction, because a GORM query has no WithContext or
the result of datasource.New is dropped; and a cached body that reads a context
value. The comment //weftvet:ignore exempts a statement or a declaration.
`,
		setup: setupVet,
	},
	{
		name:    "cron",
		args:    "[-zone Z] [-from RFC3339] [-n N] EXPR",
		summary: "print when a cron expression fires",
		help: `Cron prints the next fire times of an expression such as "0 30 9 * * MON-FRI",
one to a line. It fails if the expression is invalid or never fires.
`,
		setup: setupCron,
	},
	{
		name:    "version",
		summary: "print weft's version",
		help:    "Version prints the version of weft, and that of Go which built it.",
		setup:   noFlags(runVersion),
	},
}

func noFlags(run runFunc) func(*flag.FlagSet) runFunc {
	return func(*flag.FlagSet) runFunc { return run }
}
