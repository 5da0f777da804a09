package main

import (
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	buildCostName = "build-cost"

	goalBytes = 18_000 // for each method
	goalCPU   = 32 * time.Millisecond
	goalCrowd = 500 // cached methods in one package,
	goalPeak  = 1e9 // and the bytes of memory in which they compile

	mostPeak = 3 * goalPeak // a crowd that would need more is not compiled, to spare the machine
)

// A buildPlan says which build costs to measure.
type buildPlan struct {
	directives     []string // all if empty
	methods, crowd int
}

// A figure is one cost, of woven methods and of hand-written ones. Less is better.
type figure struct {
	name, unit       string
	weft, peer, goal float64 // the goal is zero if there is none
}

func (p buildPlan) measure(report func(figure)) (err error) {
	chosen, err := choose("directive", specimens, p.directives, func(s specimen) string { return s.name })
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "weft-build-cost")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	w := workshop{dir}
	if err := w.setUp(); err != nil {
		return err
	}
	plain, err := w.slope(handWritten, goalCrowd) // fewer would vanish in the noise
	if err != nil {
		return err
	}
	for _, s := range chosen {
		woven, err := w.slope(s, p.methods)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		report(figure{"build-size-" + s.name, "B", float64(woven.each.bytes), float64(plain.each.bytes), goalBytes})
		report(figure{"build-cpu-" + s.name, "ms", millis(woven.each.cpu), millis(plain.each.cpu), millis(goalCPU)})
		if s.name == "cache" && p.crowd > 0 {
			if err := p.measureCrowd(w, s, woven, report); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p buildPlan) measureCrowd(w workshop, s specimen, known slope, report func(figure)) error {
	plain, err := w.build(handWritten.program(p.crowd))
	if err != nil {
		return err
	}
	name, woven := fmt.Sprintf("%s-%d", s.name, p.crowd), known.at(p.crowd)
	if woven.peakBytes > mostPeak {
		name += "-projected"
	} else if woven, err = w.build(s.program(p.crowd)); err != nil {
		return err
	}
	peak := figure{"build-peak-" + name, "MB", float64(woven.peakBytes) / 1e6, float64(plain.peakBytes) / 1e6, 0}
	if p.crowd == goalCrowd {
		peak.goal = goalPeak / 1e6
	}
	report(peak)
	report(figure{"build-cpu-" + name, "ms", millis(woven.cpu), millis(plain.cpu), 0})
	return nil
}

// A slope is the cost of a program with one method, and of each further method.
type slope struct{ first, each cost }

// slope takes the difference between two programs, so that what a directive
// costs only once, such as its package, drops out.
func (w workshop) slope(s specimen, methods int) (slope, error) {
	small, err := w.build(s.program(1))
	if err != nil {
		return slope{}, err
	}
	large, err := w.build(s.program(1 + methods))
	n := int64(methods)
	return slope{small, cost{(large.bytes - small.bytes) / n, (large.peakBytes - small.peakBytes) / n, (large.cpu - small.cpu) / time.Duration(n)}}, err
}

func (s slope) at(methods int) cost {
	n := int64(methods - 1)
	return cost{s.first.bytes + n*s.each.bytes, s.first.peakBytes + n*s.each.peakBytes, s.first.cpu + time.Duration(n)*s.each.cpu}
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
