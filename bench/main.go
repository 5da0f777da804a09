// Command bench measures weft against the libraries that a Go team would
// otherwise pick. With no arguments it runs every case.
//
//	go -C bench run . [-tsv] [-rounds N] [-time D] [-alone SIDE] [-cpuprofile FILE] [case ...]
//
// The case build-cost measures what a directive adds to the binary and to the
// compiler's work:
//
//	go -C bench run . [-tsv] [-directives A,B] [-methods N] [-crowd N] build-cost
package main

//go:generate go tool weft gen

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

// goals are the cases that the project's goals are stated for, the most important first.
var goals = []string{
	"write", "write-pgx", "resilience", "job-run", "cache-miss", "cache-flat", "cache-flat-otter", "cache-aside", "cache-redis", "lock-redis", "limit-spread",
	"audit-pg", "chain-5-counted", "chain-5", "cache-slice", "limit-local", "xss-clean", "async-future", "endpoint", "endpoint-tuned",
}

// cases returns all cases, with those first.
func cases() []benchCase {
	all := slices.Concat(writeCases(), jobCases(), resilienceCases(), chainCases(), cacheCases(), limitCases(), lockCases(), dataCases(), webCases(), xssCases(), auditCases(), asyncCases(), cronCases(), endpointCases(), telemetryCases())
	rank := func(c benchCase) int { return slices.Index(append(goals, c.name), c.name) }
	slices.SortStableFunc(all, func(a, b benchCase) int { return rank(a) - rank(b) })
	return all
}

func main() {
	tsv := flag.Bool("tsv", false, "print tab-separated values")
	rounds := flag.Int("rounds", 9, "how often each side is timed")
	span := flag.Duration("time", 200*time.Millisecond, "how long one timing takes")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	alone := flag.String("alone", "", "run only this `side`, weft or peer, and print its p99 and peak memory")
	directives := flag.String("directives", "", "build-cost: measure only these `names`, separated by commas")
	methods := flag.Int("methods", 20, "build-cost: over how many methods the cost of one is taken")
	crowd := flag.Int("crowd", goalCrowd, "build-cost: how many cached methods to compile in one package, or 0")
	flag.Parse()
	b := buildPlan{strings.FieldsFunc(*directives, func(r rune) bool { return r == ',' }), max(*methods, 1), *crowd}
	p := plan{max(*rounds, 1), *span, idCount}
	report, buildCost := p.row, b.table
	switch {
	case *alone != "":
		report = func(c benchCase) error { return p.footprint(c, *alone) }
		buildCost = func() error { return nil } // it has no sides
	case *tsv:
		report, buildCost = p.tsv, b.tsv
		printTSVHeader()
	case !slices.Equal(flag.Args(), []string{buildCostName}):
		printHeader()
	}
	if err := run(flag.Args(), *profile, report, buildCost); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (p plan) row(c benchCase) error {
	r, err := c.measure(p)
	if err != nil {
		return err
	}
	f, err := c.footprints(p)
	if err == nil {
		printRow(c, r, f)
	}
	return err
}

func (p plan) tsv(c benchCase) error {
	r, err := c.measure(p)
	if err == nil {
		printTSV(c, r)
	}
	return err
}

func (p buildPlan) table() error {
	printFigureHeader()
	return p.measure(printFigure)
}

func (p buildPlan) tsv() error { return p.measure(printFigureTSV) }

func (p plan) footprint(c benchCase, side string) error {
	f, err := c.alone(side, p)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(f)
}

func run(names []string, profile string, report func(benchCase) error, buildCost func() error) (err error) {
	chosen, err := choose("case", append(cases(), benchCase{name: buildCostName}), names, func(c benchCase) string { return c.name })
	if err != nil {
		return err
	}
	if profile != "" {
		file, createErr := os.Create(profile)
		if createErr != nil {
			return createErr
		}
		defer func() { pprof.StopCPUProfile(); err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
	}
	for _, c := range chosen {
		if c.name == buildCostName {
			err = buildCost()
		} else {
			err = report(c)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

// choose returns those of all that are named, or all if none is.
func choose[T any](kind string, all []T, names []string, nameOf func(T) string) ([]T, error) {
	if len(names) == 0 {
		return all, nil
	}
	var known []string
	for _, c := range all {
		known = append(known, nameOf(c))
	}
	var chosen []T
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no %s %q; choose from %v", kind, name, known)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}
