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
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const maxSeeds, maxParallel = 1000, 16

type settings struct {
	seeds    string
	store    string
	parallel int
	time     time.Duration
	example  string
}

func main() {
	var s settings
	flag.StringVar(&s.seeds, "seed", strconv.Itoa(rand.IntN(1e6)), "the seed of the faults and the load, or a `range` such as 1-20; random unless given")
	flag.StringVar(&s.store, "store", "", "redis, cluster or sql; by default the seeds take them in turn")
	flag.IntVar(&s.parallel, "parallel", 1, "how many seeds run at once")
	flag.DurationVar(&s.time, "time", wholeDeck, "for how long faults begin")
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

func (s settings) check() (first, count uint64, err error) {
	from, to, isRange := strings.Cut(s.seeds, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseUint(from, 10, 64)
	last, lastErr := strconv.ParseUint(to, 10, 64)
	switch {
	case firstErr != nil || lastErr != nil || last < first || last-first >= maxSeeds:
		err = fmt.Errorf("-seed is %q; give a number, or a range of up to %d such as 1-20", s.seeds, maxSeeds)
	case s.store != "" && s.layout(0).name != s.store:
		err = fmt.Errorf("-store is %q; give redis, cluster or sql", s.store)
	case s.parallel < 1 || s.parallel > maxParallel:
		err = fmt.Errorf("-parallel is %d; give 1 to %d", s.parallel, maxParallel)
	case s.time <= 0 || s.time > time.Hour:
		err = fmt.Errorf("-time is %v; give up to an hour, such as 60s", s.time)
	}
	return first, last - first + 1, err
}

func (s settings) layout(seed uint64) layout {
	if i := slices.IndexFunc(layouts, func(l layout) bool { return l.name == s.store }); i >= 0 {
		return layouts[i]
	}
	return layouts[seed%uint64(len(layouts))]
}

// drill runs each seed and reports on all. A run that fails leaves its evidence behind.
func drill(ctx context.Context, s settings, out io.Writer) error {
	first, count, err := s.check()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "weft-drill-")
	if err != nil {
		return err
	}
	program := filepath.Join(dir, "admin")
	if text, err := exec.CommandContext(ctx, "go", "build", "-C", s.example, "-buildvcs=false", "-o", program).CombinedOutput(); err != nil {
		return errors.Join(fmt.Errorf("cannot build the example: %w\n%s", err, text), os.RemoveAll(dir))
	}
	progress := io.Discard
	if count == 1 {
		progress = out
	}
	total, slots := report{out: out}, make(chan struct{}, s.parallel)
	var running sync.WaitGroup
	for i := range count {
		if slots <- struct{}{}; ctx.Err() != nil {
			break
		}
		running.Go(func() {
			defer func() { <-slots }()
			seed := first + i
			evidence := filepath.Join(dir, fmt.Sprint("seed", seed))
			h, err := run(ctx, s.layout(seed), seed, s.time, program, evidence, progress)
			if total.add(s.layout(seed).name, seed, h, err) {
				_ = os.RemoveAll(evidence) // or else with dir
			} else if err := h.save(evidence); err != nil {
				fmt.Fprintln(os.Stderr, "drill:", err)
			}
		})
	}
	running.Wait()
	if total.print(count); total.passed < count {
		return fmt.Errorf("not every seed passed; the histories and the nodes' logs are in %s", dir)
	}
	return os.RemoveAll(dir)
}
