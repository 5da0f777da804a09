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

// parseFlags accepts flags after operands too.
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
