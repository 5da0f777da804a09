package oracle

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// wantCoverage fails a run that would have passed with a cache that does nothing.
func wantCoverage(t *testing.T, counts *counts, concurrent bool, optional []string) {
	events := []string{"faults", "first calls that hit Doc", "first calls that hit View"}
	for _, method := range []string{"Doc", "Docs", "SharedDoc", "SharedDocs", "Search", "View", "Views", "TaggedView", "ScopedView", "ArchivedView"} {
		events = append(events, "hits of "+method)
	}
	if concurrent {
		events = append(events, "readers that waited")
	}
	for _, event := range events {
		if counts.of[event] == 0 && !slices.Contains(optional, event) {
			t.Errorf("there were no %s, so the programs test too little", event)
		}
	}
}

// counts says how often each event happened.
type counts struct {
	mu sync.Mutex
	of map[string]int
}

func (c *counts) add(event string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.of == nil {
		c.of = map[string]int{}
	}
	c.of[event]++
}

type watcherKey struct{}

// A watcher counts the hits of one request.
type watcher struct {
	*world
	caller string
}

// watch returns a context for one cached call, and a function to call with its error.
func watch(ctx context.Context, method string, arg any) (context.Context, func(error)) {
	w, loaded := ctx.Value(watcherKey{}).(watcher), new(atomic.Bool)
	_, again := w.called.LoadOrStore(fmt.Sprintln(w.caller, method, arg), true)
	return context.WithValue(ctx, loadedKey{}, loaded), func(err error) {
		if err != nil || loaded.Load() {
			return
		}
		w.counts.add("hits of " + method)
		if !again { // so another caller stored the entry
			w.counts.add("first calls that hit " + method)
		}
	}
}
