// Package remote connects an App's caches to the store that all nodes share. It
// bypasses the store while that is down, retries the evictions that it missed, and
// applies other nodes' evictions to the local tier.
package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/local"
	"github.com/weft/weft/internal/breaker"
	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/tasks"
)

// StaleBound is the longest that a node serves what another has evicted.
const StaleBound = time.Second

// A Tier is an App's connection to the store.
type Tier struct {
	log     driver.Log
	store   driver.Store   // the same, or nil if it has only evictions
	readers chan chan bool // who wait for the next read of such a log
	local   *local.Tier
	breaker breaker.Breaker
	origin  string
	workers tasks.Group
	missed  retry.Queue
	rewound atomic.Bool // the follower's cursor is from before a failover

	mu     sync.Mutex
	caches map[string]*Cache
}

// Open starts to follow the store.
func Open(log driver.Log, memory *local.Tier, logger func() *slog.Logger) (*Tier, error) {
	t := &Tier{
		log: log, readers: make(chan chan bool, maxReaders), local: memory, origin: rand.Text()[:12], caches: map[string]*Cache{},
		breaker: breaker.Breaker{
			Logger: logger,
			Failed: "weft: the cache's store has failed, and is bypassed", Recovered: "weft: the cache's store answers again",
		},
	}
	ctx := context.Background()
	f, h := &follower{tier: t}, &failoverCheck{tier: t}
	if t.store, _ = log.(driver.Store); t.store == nil {
		t.breaker.Note(ctx, f.step(ctx)) // the service starts while its database is down
		t.workers.Go(ctx, f.poll)
		return t, nil
	}
	if err := h.check(ctx); err != nil {
		return nil, err
	}
	if err := f.step(ctx); err != nil {
		return nil, err
	}
	t.workers.Go(ctx, f.run)
	t.workers.Go(ctx, h.run)
	return t, nil
}

// Close fails if evictions have still not reached the store.
func (t *Tier) Close(ctx context.Context) error {
	return errors.Join(t.workers.Stop(ctx), t.missed.Stop(ctx))
}

// HasEntries reports whether the store keeps entries, and not only evictions.
func (t *Tier) HasEntries() bool { return t.store != nil }

// Behind reports whether any cache has evictions that have not reached the store.
func (t *Tier) Behind() bool { return slices.ContainsFunc(t.all(), (*Cache).Behind) }

// Evict sends an eviction that is complete, and does not retry it.
func (t *Tier) Evict(ctx context.Context, e driver.Eviction) error {
	e.Origin = t.origin
	err := t.log.Evict(ctx, e)
	t.breaker.Note(ctx, err)
	return err
}

// Add connects a cache, whose exported fields are set.
func (t *Tier) Add(c *Cache) *Cache {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.tier, t.caches[c.Name] = t, c
	return c
}

func (t *Tier) find(name string) *Cache {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.caches[name]
}

func (t *Tier) all() []*Cache {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.caches))
}
