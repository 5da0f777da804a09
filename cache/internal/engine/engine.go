// Package engine does the work of package cache, without generics: arguments and
// results are passed as pointers. An [Engine] has named caches. A [Reader] serves one
// method's calls from a [Cache], and a [Writer] evicts or replaces its entries.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/local"
	"github.com/weft/weft/cache/internal/remote"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/receipt"
)

// An Engine is what all caches of one App have in common.
type Engine struct {
	app          *weft.App
	local        *local.Tier
	remote       *remote.Tier // nil in one process
	maxEntry     int64        // in the remote tier
	refreshes    tasks.Group  // and repeated evictions
	refreshSlots chan struct{}
	outbox       *receipt.Outbox

	writing atomic.Int64 // changes whose last eviction is still to come
	stopped atomic.Bool
	unsaved atomic.Bool // the store has missed an eviction that is in no receipt

	mu     sync.Mutex
	caches map[string]*Cache
}

// Install gives the App its Engine. The store is nil for one process, and may be a whole [driver.Store].
func Install(app *weft.App, store driver.Log, bounds driver.Bounds) error {
	memory, err := local.New(bounds.MaxBytes)
	if err != nil {
		return err
	}
	e := &Engine{app: app, local: memory, maxEntry: bounds.MaxEntryBytes, refreshSlots: make(chan struct{}, maxRefreshes), caches: map[string]*Cache{}}
	if err = weft.Provide(app, "", e); err == nil && store != nil {
		e.remote, err = remote.Open(store, memory, app.Logger)
	}
	e.outbox = receipt.Of(app)
	return errors.Join(err, e.outbox.Handle(receiptKind, e.deliverEntries), app.AddHook(context.Background(), weft.Hook{Name: "cache", Stop: e.stop}))
}

// stop waits for running writes, and for a store that is down if only this process knows
// what it has missed. It leaves half of its time to the components that stop later.
func (e *Engine) stop(ctx context.Context) error {
	defer e.local.Close()
	if e.remote == nil {
		return e.refreshes.Stop(ctx)
	}
	deadline, _ := ctx.Deadline()
	waiting, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	await := func(done func() bool) {
		for !done() && tasks.Sleep(waiting, 5*time.Millisecond) {
			continue
		}
	}
	idle := func() bool { return e.writing.Load() == 0 }
	await(idle) // which lets a running write call others
	e.stopped.Store(true)
	await(idle)
	err := e.refreshes.Stop(ctx)
	if n := e.writing.Load(); n > 0 {
		err = errors.Join(err, fmt.Errorf("%d writes are still running, and their evictions may be lost; stop the server first", n))
	}
	await(func() bool { return !e.unsaved.Load() || !e.remote.Behind() })
	if closeErr := e.remote.Close(ctx); e.unsaved.Load() || ctx.Err() != nil {
		err = errors.Join(err, closeErr)
	}
	return err
}

// Of returns the App's Engine.
func Of(app *weft.App) (*Engine, error) {
	e, ok := weft.Lookup[*Engine](app, "")
	if !ok {
		return nil, errors.New("the app has no store for caches; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
	}
	return e, nil
}

// HasStore reports whether there is a tier that all nodes share.
func (e *Engine) HasStore() bool { return e.HasPeers() && e.remote.HasEntries() }

// HasPeers reports whether evictions reach other nodes.
func (e *Engine) HasPeers() bool { return e.remote != nil }

// MaxValue returns the size in bytes of the largest value that is stored.
func (e *Engine) MaxValue() int { return e.local.MaxValue() }

// Find returns the cache of the given name, or nil.
func (e *Engine) Find(name string) *Cache {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.caches[name]
}

// Open returns the App's cache of the given name, which it makes if there is none.
func Open(app *weft.App, name string) (*Cache, error) {
	e, err := Of(app)
	if err != nil {
		return nil, err
	}
	if name == "" {
		return nil, errors.New("the cache's name is empty; give it one")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.caches[name] == nil {
		e.caches[name] = newCache(e, name)
	}
	return e.caches[name], nil
}
