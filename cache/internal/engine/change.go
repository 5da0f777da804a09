package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
)

// A change is one write, from its start until its last eviction.
type change struct {
	*Writer
	call      context.Context
	keys      []keyFunc
	setResult func(any)
	put       *put
	writes    *txn.Writes
	entry     receipt.Entry
	release   func() // of the keys that readers bypass, or nil

	mu       sync.Mutex
	eviction driver.Eviction
	known    bool // the eviction is, which may need the result
	guessed  bool // a receipt has one of all keys in its place
	evicted  bool
	missed   bool // by the store
}

// watch lets the change write receipts only if the cache outlasts this process.
func (c *change) watch(ctx context.Context) context.Context {
	if c.Cache.peers == nil {
		ctx, c.writes = txn.Watch(ctx)
	} else {
		c.entry.Kind = receiptKind
		ctx, c.writes, _ = txn.Participate(ctx, c.method, c) // whose Enter does not fail
	}
	return ctx
}

// Enter implements [txn.Participant].
func (*change) Enter(context.Context, *txn.Outcome) error { return nil }

// Returned implements [txn.Participant].
func (c *change) Returned(result any) {
	c.setResult(result)
	c.learn(c.Writer.eviction(c.call, c.keys, true))
}

// learn adds to the eviction. A commit in doubt takes the result away again.
func (c *change) learn(e driver.Eviction) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known && !slices.Equal(e.Keys, c.eviction.Keys) {
		e.Keys = slices.Compact(slices.Sorted(slices.Values(append(e.Keys, c.eviction.Keys...))))
	}
	e.All = e.All || c.eviction.All
	c.eviction, c.known = e, true
}

// Prepare implements [txn.Participant].
func (c *change) Prepare(_ context.Context, tx *txn.Outcome, part txn.Part) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.eviction
	switch {
	case !tx.Changed(), !part.Wrote && !c.known:
		return
	case c.known:
	case c.FlatArgs && !c.Key.IsLate():
		e = c.Writer.eviction(c.call, c.keys, true)
	default: // the body is still running, and has yet to decide the key
		e.All, c.guessed = true, true
	}
	if r := c.Cache.outbox.In(tx); r != nil && !isEmpty(e) {
		c.entry.Write(r, c.Cache.encode(e))
	}
}

func isEmpty(e driver.Eviction) bool { return !e.All && len(e.Keys) == 0 }

// end follows the call. Without a result there may be no key, as with key="{result.ID}".
func (c *change) end(succeeded, hasResult, skip bool) {
	ctx := c.call
	reported, open := c.writes.Reported()
	c.mu.Lock()
	lacksKey := !c.known && !succeeded && c.Key.IsLate() && c.writes.Lasting()
	c.mu.Unlock()
	switch {
	case skip:
		c.mu.Lock()
		c.eviction, c.known = driver.Eviction{}, true
		c.mu.Unlock()
	case lacksKey:
		c.learn(driver.Eviction{All: true})
	default:
		c.learn(c.Writer.eviction(ctx, c.keys, hasResult))
	}
	if open && !txn.Active(ctx) { // a transaction that a library has begun, whose reads no context shows
		c.release = c.Cache.bypassed.add(c.eviction)
	}
	if succeeded || !reported {
		c.writes.AddEnclosing()
	}
	interrupted := !succeeded && ctx.Err() != nil
	c.writes.First(succeeded, func(ctx context.Context, fate txn.Fate, last bool) {
		if !reported && (fate != txn.Committed || !succeeded) { // it may have written through a layer that reports nothing
			fate = txn.Partial
		}
		c.act(ctx, fate, last, interrupted)
	})
}

// act evicts each time that more of the writes may have become visible.
func (c *change) act(ctx context.Context, fate txn.Fate, last, interrupted bool) {
	cache, e := c.Cache, c.eviction
	if last {
		defer c.finish(ctx, fate)
	}
	if !fate.MayBeVisible() || isEmpty(e) {
		return
	}
	c.mu.Lock()
	first := !c.evicted
	c.evicted = true
	c.mu.Unlock()
	if first && last && fate == txn.Committed && c.put.hasEntries() && len(e.Keys) == 1 && !e.All {
		c.put.replace(ctx, e.Keys[0])
	} else {
		cache.evictBoth(ctx, e)
	}
	if fate == txn.Unknown || interrupted {
		cache.evictAgain(e)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.missed = cache.peers != nil && cache.peers.Behind()
}

// finish leaves to a receipt what has not reached the store, or may be needed later.
func (c *change) finish(ctx context.Context, fate txn.Fate) {
	cache := c.Cache
	defer cache.writing.Add(-1)
	if c.release != nil {
		c.release()
	}
	c.mu.Lock()
	missed, guessed := c.missed, c.guessed
	c.mu.Unlock()
	if cache.peers == nil || isEmpty(c.eviction) || !missed && fate != txn.Unknown {
		c.entry.Done()
		return
	}
	data, stored := cache.encode(c.eviction), c.entry.Fate() != txn.None
	if guessed {
		_ = c.entry.Amend(ctx, data) // without it, more is evicted than need be
	}
	if c.entry.Deliver(data); missed && !stored {
		cache.save(ctx, data)
	}
}
