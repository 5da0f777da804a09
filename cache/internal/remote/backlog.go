package remote

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/cache/driver"
)

// maxBacklog is how many missed evictions a cache lists. Beyond it, it is cleared.
const maxBacklog = 10_000

// A backlog holds the evictions that one cache could not send.
type backlog struct {
	waiting atomic.Bool // until all have arrived

	mu   sync.Mutex
	keys map[string]struct{}
	all  bool
}

// Behind reports whether there are evictions that have not reached the store.
func (c *Cache) Behind() bool { return c.backlog.waiting.Load() }

func (c *Cache) postpone(e driver.Eviction) {
	if first := c.backlog.add(e); first {
		c.tier.missed.Add(c.Name, math.MaxInt, c.sendBacklog) // there is one for each cache at most
	}
}

func (c *Cache) sendBacklog(ctx context.Context) error {
	for e, ok := c.backlog.take(); ok; e, ok = c.backlog.take() {
		if err := c.tier.log.Evict(ctx, c.complete(e)); !c.tier.breaker.Note(ctx, err) {
			c.backlog.add(e)
			return fmt.Errorf("evictions from %q have not reached the store, which may serve stale entries until they expire: %w", c.Name, err)
		}
	}
	return nil
}

// add reports whether the backlog was empty.
func (b *backlog) add(e driver.Eviction) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.all = b.all || e.All || len(b.keys)+len(e.Keys) > maxBacklog; b.all {
		b.keys, e.Keys = nil, nil
	} else if b.keys == nil {
		b.keys = map[string]struct{}{}
	}
	for _, key := range e.Keys {
		b.keys[key] = struct{}{}
	}
	return !b.waiting.Swap(true)
}

// take returns what has to be sent. If that is nothing, the wait is over.
func (b *backlog) take() (driver.Eviction, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := driver.Eviction{All: b.all, Keys: slices.Collect(maps.Keys(b.keys))}
	b.keys, b.all = nil, false
	b.waiting.Store(e.All || len(e.Keys) > 0)
	return e, b.waiting.Load()
}
