// Drill runs three nodes of the example under load and a seeded schedule of faults,
// and checks weft's guarantees against what happened. See docs/drill.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// shown is how many violations of each check are printed.
const shown = 8

func main() {
	var s settings
	flag.Uint64Var(&s.seed, "seed", rand.Uint64N(1e6), "the seed of the faults and the load; random unless given")
	flag.DurationVar(&s.time, "time", time.Minute, "for how long faults begin")
	flag.StringVar(&s.example, "example", "../examples/admin", "the example's `directory`")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := drill(ctx, s, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "drill:", err)
		os.Exit(1)
	}
}

type settings struct {
	seed    uint64
	time    time.Duration
	example string
}

// drill makes one run and reports on it. A run that fails leaves its evidence behind.
func drill(ctx context.Context, s settings, out io.Writer) error {
	if s.time <= 0 || s.time > time.Hour {
		return fmt.Errorf("-time is %v; give up to an hour, such as 60s", s.time)
	}
	dir, err := os.MkdirTemp("", "weft-drill-")
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "seed %d, faults for %v\n", s.seed, s.time)
	h, err := run(ctx, s, dir, out)
	if err == nil {
		err = report(h, out)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("seed %d: %w; the history and the nodes' logs are in %s", s.seed, err, dir), h.save(dir))
	}
	return os.RemoveAll(dir)
}

func report(h history, out io.Writer) error {
	var failed []string
	for _, c := range checks {
		v, word := c.judge(h), "ok"
		if !v.passed() {
			word, failed = "FAIL", append(failed, c.name)
		}
		fmt.Fprintf(out, "%-4s %-9s %6d judged, %d more under a fault's weaker bound, %d violations\n", word, c.name, v.judged, v.weakened, len(v.violations))
		for _, violation := range v.violations[:min(shown, len(v.violations))] {
			fmt.Fprintln(out, "    ", violation)
		}
	}
	if failed != nil {
		return fmt.Errorf("the checks %v failed", failed)
	}
	return nil
}
