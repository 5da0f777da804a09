package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"time"
)

const (
	warmUp   = 2 * time.Second
	calmTime = 5 * time.Second  // of load after the last fault's quiet, which outlasts a dead node's lock
	settling = 10 * time.Second // for audit rows to land, and levels to fall
	overtime = 5 * time.Minute  // for all but the faults, the build included
)

// run starts a fleet, puts it through the seed's faults, and returns what happened.
func run(ctx context.Context, s settings, dir string, out io.Writer) (h history, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.time+overtime)
	defer cancel()
	var f fleet
	defer func() { err = errors.Join(err, f.close()) }()
	if err := f.start(ctx, s.example, dir); err != nil {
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
	fmt.Fprintln(out, "times count from", cs.origin.UTC().Format("15:04:05.000 MST"))

	if h.Before, err = cs.levels(); err != nil {
		return h, err
	}
	loading, stopLoad := context.WithCancel(ctx)
	loaded := make(chan struct{})
	go func() {
		defer close(loaded)
		cs.load(loading, s.seed)
	}()
	h.Faults, err = f.suffer(ctx, plan(s.seed, s.time), cs.now, out)
	stopLoad()
	<-loaded
	h.Calls, h.Ticks = cs.calls, slices.Collect(maps.Keys(cs.ticks))
	if err != nil {
		return h, err
	}

	for deadline := time.Now().Add(settling); ; {
		if err := h.readDatabase(ctx, f.db.DB, cs.origin); err != nil {
			return h, err
		}
		if h.After, err = cs.levels(); err != nil {
			return h, err
		}
		if checkAudit(h).passed() && checkLevels(h).passed() || time.Now().After(deadline) {
			fmt.Fprintf(out, "%d calls; goroutines and heap bytes went from %v to %v\n", len(h.Calls), h.Before, h.After)
			return h, nil
		}
	}
}

// suffer inflicts the faults one at a time, with calm before and after.
func (f *fleet) suffer(ctx context.Context, steps []step, now func() time.Duration, out io.Writer) (faults []fault, err error) {
	if err := sleep(ctx, warmUp); err != nil {
		return nil, err
	}
	for _, s := range steps {
		done, where := fault{span{From: now()}, s.name, everyNode, s.effects}, ""
		if s.oneNode {
			done.Node, where = s.node, fmt.Sprintf(" (node %d)", s.node)
		}
		if err := s.inflict(f, f.nodes[s.node], func() { time.Sleep(s.hold) }); err != nil {
			return faults, fmt.Errorf("%s: %w", s.name, err)
		}
		done.To = now()
		faults = append(faults, done)
		fmt.Fprintf(out, "%17v %s%s\n", done.span, s.name, where)
		if err := sleep(ctx, s.quiet); err != nil {
			return faults, err
		}
	}
	return faults, sleep(ctx, calmTime)
}
