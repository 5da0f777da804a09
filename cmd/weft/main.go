// Weft generates the methods that //weft: directives call for, and checks how
// they are used.
//
// Add it to a module with
//
//	go get -tool github.com/weft/weft/cmd/weft
//
// and run "go tool weft -h" for its commands.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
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
		summary: "report code that bypasses or starves advice",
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

// The exit statuses.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	dir, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "weft:", err)
		os.Exit(exitFailed)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, &env{dir: dir, stdout: os.Stdout, stderr: os.Stderr}, os.Args[1:])
	stop()
	os.Exit(status)
}

func run(ctx context.Context, env *env, args []string) int {
	switch {
	case len(args) == 0:
		env.errorf("%s", usage())
		return exitUsage
	case args[0] == "help" && len(args) > 1:
		args = []string{args[1], "-h"}
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		env.printf("%s", usage())
		return exitOK
	}
	i := slices.IndexFunc(commands, func(c command) bool { return strings.EqualFold(c.name, args[0]) })
	if i < 0 {
		env.errorf("weft: there is no command %q; run `go tool weft -h` for the list\n", args[0])
		return exitUsage
	}
	cmd := commands[i]

	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	runCommand := cmd.setup(flags)
	operands, err := parseFlags(flags, args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		env.printf("Usage: go tool weft %s\n\n%s\n", strings.TrimSpace(cmd.name+" "+cmd.args), cmd.help)
		flags.SetOutput(env.stdout)
		flags.PrintDefaults()
		return exitOK
	case err != nil:
		env.errorf("weft: %v; run `go tool weft %s -h`\n", err, cmd.name)
		return exitUsage
	}
	if err := runCommand(ctx, env, operands); err != nil {
		env.report(err)
		return exitFailed
	}
	return exitOK
}

// parseFlags lets flags stand after operands too.
func parseFlags(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return operands, err
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

func usage() string {
	var b strings.Builder
	b.WriteString("Weft generates the methods that //weft: directives call for.\n\nUsage: go tool weft <command> [arguments]\n\n")
	for _, c := range commands {
		fmt.Fprintf(&b, "  %-8s %s\n", c.name, c.summary)
	}
	b.WriteString("\nPackages are named as for the go command; the default is the one in the current\ndirectory. Run `go tool weft <command> -h` for more.\n")
	return b.String()
}
