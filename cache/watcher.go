package cache

import (
	"context"
	"maps"
	"sync"

	"github.com/weft/weft"
)

// A watcher is the [weft.Sharer] of one load or put.
type watcher struct {
	call  context.Context
	outer weft.Sharer
	loads *space // nil for a put

	mu   sync.Mutex
	seen map[string]sighting
}

type sighting struct {
	weft.Dimension
	value string
	mixed bool // it had several values
}

func (w *watcher) DependsOn(d weft.Dimension, value string) {
	if w.outer != nil {
		weft.DependsOn(w.call, d, value)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seen == nil {
		w.seen = map[string]sighting{}
	}
	old, again := w.seen[d.Name]
	w.seen[d.Name] = sighting{d, value, again && (old.mixed || old.value != value)}
}

func (w *watcher) sightings() map[string]sighting {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.seen)
}

// encloses reports whether ctx is that of w's own load, or of one that it began.
func (w *watcher) encloses(ctx context.Context) bool {
	inner, _ := weft.SharerFrom(ctx).(*watcher)
	for inner != nil && inner != w {
		inner, _ = inner.outer.(*watcher)
	}
	return inner != nil
}

// insideLoadOf reports whether w's load was begun by one of the given cache.
func (w *watcher) insideLoadOf(s *space) bool {
	outer, _ := w.outer.(*watcher)
	return outer != nil && (outer.loads == s || outer.insideLoadOf(s))
}
