package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	warmUp   = 2 * time.Second
	calmTime = lockLease       // of load after the last fault's quiet, which outlasts a dead node's lock
	settling = 2 * time.Minute // for audit rows to be stored, jobs to run, and levels to fall
	overtime = 5 * time.Minute // for starting servers and nodes, beyond twice the plan's length
)

// run starts a fleet, puts it through the seed's faults, and returns what happened.
func run(ctx context.Context, l layout, seed uint64, length time.Duration, program, dir string, out io.Writer) (h history, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*length+overtime)
	defer cancel()
	f := fleet{layout: l}
	defer func() { err = errors.Join(err, f.close()) }()
	if err := f.open(program, dir); err != nil {
		return h, err
	}
	cs := &clients{nodes: f.nodes, origin: time.Now(), http: httpFrom(net.IPv4(127, 0, 0, 1)), tokens: map[string]string{}, ticks: map[tick]bool{}}
	defer cs.http.CloseIdleConnections()
	if err := cs.logIn(); err != nil {
		return h, err
	}
	if err := addTriggers(ctx, f.db.DB); err != nil {
		return h, err
	}
	h.Origin = time.Now()
	cs.origin = h.Origin
	fmt.Fprintf(out, "seed %d on %s; times count from %s\n", seed, l.name, h.Origin.Format("15:04:05.000 MST"))

	if h.Before, err = cs.levels(); err != nil {
		return h, err
	}
	log := &faultLog{now: cs.now, out: out}
	loading, stopLoad := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { cs.load(loading, seed) })
	running.Go(func() { log.watchMachine(loading) })
	err = f.suffer(ctx, plan(l, seed, length), log)
	h.Calm = cs.now() - calmTime
	stopLoad()
	running.Wait()
	h.Calls, h.Ticks = cs.calls, slices.Collect(maps.Keys(cs.ticks))
	h.Faults = slices.SortedFunc(slices.Values(log.faults), func(a, b fault) int { return cmp.Compare(a.From, b.From) })

	for deadline := time.Now().Add(settling); err == nil; err = sleep(ctx, time.Second/2) {
		if h.After, err = cs.levels(); err == nil {
			err = h.readDatabase(ctx, f.db.DB)
		}
		if err != nil || checkAudit(h).passed() && checkJobs(h).passed() && checkLevels(h).passed() || time.Now().After(deadline) {
			break
		}
	}
	return h, err
}

// suffer goes through the episodes one at a time, with calm before and after.
func (f *fleet) suffer(ctx context.Context, episodes []episode, log *faultLog) error {
	if err := sleep(ctx, warmUp); err != nil {
		return err
	}
	for _, e := range episodes {
		var running sync.WaitGroup
		errs := make([]error, len(e))
		for i, s := range e {
			running.Go(func() { errs[i] = f.inflict(ctx, s, log) })
		}
		running.Wait()
		if err := cmp.Or(errors.Join(errs...), sleep(ctx, quiet)); err != nil {
			return err
		}
	}
	return sleep(ctx, calmTime)
}

func (f *fleet) inflict(ctx context.Context, s step, log *faultLog) error {
	if err := sleep(ctx, s.after); err != nil {
		return err
	}
	done := fault{span: span{From: log.now()}, Name: s.name, Node: everyNode, Effects: f.effectsOf(s.hazard)}
	if s.oneNode {
		done.Node = s.node
	}
	err := s.harm(f, f.nodes[s.node], func() { _ = sleep(ctx, s.hold) }) // it is undone all the same
	done.To, done.Unclean = log.now(), errors.Is(err, errUnclean)
	if log.add(done); err != nil && !done.Unclean {
		return fmt.Errorf("%v: %w", done, err)
	}
	return nil
}

// A faultLog collects the faults as they end.
type faultLog struct {
	now func() time.Duration
	out io.Writer

	mu     sync.Mutex
	faults []fault
}

func (l *faultLog) add(f fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.faults = append(l.faults, f)
	fmt.Fprintln(l.out, f)
}

const stall = "machine stalled"

// watchMachine notes when the machine is too busy to run the drill, which carries all
// links. To the nodes that is a freeze like any other.
func (l *faultLog) watchMachine(ctx context.Context) {
	const period, tooLong = 20 * time.Millisecond, 200 * time.Millisecond
	for last := l.now(); sleep(ctx, period) == nil; {
		now := l.now()
		if now-last > tooLong {
			l.add(fault{span: span{last, now}, Name: stall, Node: everyNode, Effects: frozen.effects})
		}
		last = now
	}
}
