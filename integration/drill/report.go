package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
)

// shown is how many violations of each check are printed for a seed.
const shown = 5

// A report prints a line for each run, and adds up their verdicts.
type report struct {
	out io.Writer

	mu     sync.Mutex
	passed uint64
	totals [len(checks)]verdict
}

// add judges a run, unless it broke off with err, and reports whether it passed.
func (r *report) add(store string, seed uint64, h history, err error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		fmt.Fprintf(r.out, "FAIL seed %d on %s broke off: %v\n", seed, store, err)
		return false
	}
	var problems strings.Builder
	for i, c := range checks {
		v, total := c.judge(h), &r.totals[i]
		*total = verdict{total.judged + v.judged, total.weakened + v.weakened, append(total.violations, v.violations...)}
		if v.judged == 0 {
			fmt.Fprintf(&problems, "     %s: no case was held to the full guarantee\n", c.name)
		}
		for _, violation := range v.violations[:min(shown, len(v.violations))] {
			fmt.Fprintf(&problems, "     %s: %s\n", c.name, violation)
		}
	}
	word, stalls := "FAIL", 0
	if problems.Len() == 0 {
		word = "ok"
		r.passed++
	}
	for _, f := range h.Faults {
		if f.Name == stall {
			stalls++
		}
	}
	fmt.Fprintf(r.out, "%-4s seed %d on %s: %d faults, %d stalls, %d calls; node %d went from %v to %v\n%s", word, seed, store,
		len(h.Faults)-stalls, stalls, len(h.Calls), survivor(seed), h.Before[survivor(seed)], h.After[survivor(seed)], &problems)
	return problems.Len() == 0
}

func (r *report) print(seeds uint64) {
	for i, v := range r.totals {
		fmt.Fprintf(r.out, "%-9s %7d judged, %6d more under a fault's weaker bound, %d violations\n", checks[i].name, v.judged, v.weakened, len(v.violations))
	}
	fmt.Fprintf(r.out, "%d of %d seeds passed\n", r.passed, seeds)
}
