package vary

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

const maxDimensions = 256

// A Tracker remembers the dimensions that one function's results have depended on.
// The zero Tracker is ready, and is safe for concurrent use.
//
// A group's name holds the dimensions as well as their values. So a Tracker that
// knows fewer than another, as on a new node, misses entries and never mistakes them.
type Tracker struct {
	// Name is that of its cache, for [Fresh]. It may be empty.
	Name string

	known atomic.Pointer[[]Dimension] // sorted by name
}

// Group names the callers who may share results with this one: the [Partition], and
// the caller's value in each known dimension. If the caller is itself computing a
// shared result, that depends on them too. After an error, bypass the cache.
func (t *Tracker) Group(ctx context.Context) (string, error) {
	s, known := stateOf(ctx), t.known.Load()
	if s.fresh.covers(t.Name) {
		return "", errFresh
	}
	if known == nil {
		return s.partition, nil
	}
	return group(ctx, *known, func(d Dimension) (string, error) {
		value, err := d.Of(Ignore(ctx))
		if err == nil {
			On(ctx, d, value)
		}
		return value, err
	})
}

// Learn adds the dimensions of a call that has ended, and returns the group that
// its result belongs to. An error says why the result must not be stored.
func (t *Tracker) Learn(ctx context.Context, w *Watcher) (string, error) {
	for _, r := range w.reports {
		if r.Name == onlyForCaller {
			return "", ErrOnlyForCaller
		}
		if r.Of == nil {
			return "", fmt.Errorf("it depends on %s, which a method that it calls chooses; "+
				"choose that on the cached method, or cache the inner one", r.Name)
		}
		if !t.add(r.Dimension) {
			return "", fmt.Errorf("it depends on more than %d things about the caller; cache the inner methods instead", maxDimensions)
		}
	}
	known := t.known.Load()
	if known == nil {
		return w.state.partition, nil
	}
	return group(ctx, *known, func(d Dimension) (string, error) {
		if i := slices.IndexFunc(w.reports, func(r report) bool { return r.Name == d.Name }); i >= 0 {
			return w.reports[i].value, nil // the caller's rights may have changed since
		}
		return d.Of(Ignore(ctx))
	})
}

func (t *Tracker) add(d Dimension) bool {
	for {
		var known []Dimension
		old := t.known.Load()
		if old != nil {
			known = *old
		}
		at, found := slices.BinarySearchFunc(known, d.Name, func(k Dimension, name string) int { return strings.Compare(k.Name, name) })
		if found || len(known) == maxDimensions {
			return found
		}
		if t.known.CompareAndSwap(old, new(slices.Insert(slices.Clone(known), at, d))) {
			return true
		}
	}
}

func group(ctx context.Context, dimensions []Dimension, valueOf func(Dimension) (string, error)) (string, error) {
	var name strings.Builder
	name.WriteString(Partition(ctx))
	for _, d := range dimensions {
		value, err := valueOf(d)
		if err != nil {
			return "", err
		}
		name.WriteString("|" + url.QueryEscape(d.Name) + "=" + url.QueryEscape(value))
	}
	return name.String(), nil
}
