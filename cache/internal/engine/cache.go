package engine

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/local"
	"github.com/weft/weft/cache/internal/remote"
	"github.com/weft/weft/vary"
)

// warnEvery keeps a fault that recurs on every call from flooding the log.
const warnEvery = time.Minute

// A Cache is the entries with one name, which are evicted and cleared together.
type Cache struct {
	*Engine
	name     string
	space    *local.Space
	peers    *remote.Cache // where evictions go; nil in one process
	store    *remote.Cache // the same, if that keeps entries too
	bypassed bypassed
	repeats  repeats
	warned   sync.Map // a fixed message to when it was last logged

	localReads, storeReads, sourceReads, staleReads, evictions *weft.Counter

	// Guarded by Engine.mu.
	readers   map[string]*registration
	tagShapes []string

	version atomic.Uint64 // changes with those
}

func newCache(e *Engine, name string) *Cache {
	reads := func(from string) *weft.Counter {
		return e.app.Counter(weft.Series{Metric: "cache.reads", Of: name, Case: from})
	}
	c := &Cache{
		Engine: e, name: name, space: e.local.NewSpace(evictOuter), readers: map[string]*registration{},
		evictions: e.app.Counter(weft.Series{Metric: "cache.evictions", Of: name}),
	}
	if c.space.Exact = name == tagCache; name != tagCache {
		c.localReads, c.storeReads, c.sourceReads = reads("local"), reads("shared"), reads("source")
		c.staleReads = e.app.Counter(weft.Series{Metric: "cache.stale", Of: name})
		e.app.Gauge(weft.Series{Metric: "cache.entries", Of: name}, c.space.Entries)
		e.app.Gauge(weft.Series{Metric: "cache.bytes", Of: name}, c.space.Bytes)
	}
	if e.remote != nil {
		c.peers = e.remote.Add(&remote.Cache{Name: name, Local: c.space, AddHandlerKeys: c.addHandlerKeys, Warn: c.warn})
	}
	if e.HasStore() {
		c.store = c.peers
	}
	return c
}

// EvictNow reports false if the eviction has yet to reach the store.
func (c *Cache) EvictNow(ctx context.Context, e driver.Eviction) bool {
	if c.evictBoth(ctx, e); c.peers != nil && c.peers.Behind() {
		c.unsaved.Store(true)
		return false
	}
	return true
}

// evictBoth does the store first, or the local tier could refill from it.
func (c *Cache) evictBoth(ctx context.Context, e driver.Eviction) {
	c.evictions.Add(max(len(e.Keys), 1))
	if c.peers != nil {
		c.peers.Evict(ctx, e)
	}
	c.space.Evict(e.All, e.Keys)
}

func (c *Cache) warn(ctx context.Context, message string, err error) {
	now := time.Now()
	if last, ok := c.warned.LoadOrStore(message, now); !ok || now.Sub(last.(time.Time)) >= warnEvery && c.warned.CompareAndSwap(message, last, now) {
		c.app.Logger().LogAttrs(vary.Ignore(ctx), slog.LevelWarn, "weft: "+message, slog.String("cache", c.name), slog.Any("error", err))
	}
}

func (c *Cache) warnNotCached(ctx context.Context, cause error) {
	if !errors.Is(cause, vary.ErrOnlyForCaller) {
		c.warn(ctx, "a result is returned but not cached", cause)
	}
}
