package local

import (
	"math"
	"sync/atomic"

	"github.com/weft/weft/cache/internal/entry"
)

// A Claim is the life of one key between two evictions. All who load the key in
// that time hold the same Claim, and it lists the copies that they stored.
type Claim struct {
	space   *Space
	shard   *shard
	key     string
	evicted atomic.Bool

	// Guarded by shard.mu, and fixed once void.
	void       bool
	holders    int32
	flights    *Flight            // a list, with at most one that can be joined for each slot
	first      *node              // most keys have one copy
	others     map[*node]struct{} // the rest
	dependents map[any]struct{}
}

// Store keeps an entry for the rest of its lifetime, unless the claim is void.
func (c *Claim) Store(slot Slot, payload *entry.Entry) {
	e := &node{
		key: c.key, slot: slot, payload: payload, claim: c,
		expires: payload.Stored.Sub(c.space.tier.epoch) + min(payload.Lifetime, math.MaxInt64/2),
		hash:    c.hash(slot),
		weight:  uint32(overhead + len(c.key) + len(slot.Group) + payload.Size + payload.Size/8), // the allocator rounds up by as much
	}
	if !c.list(e) {
		return
	}
	c.space.count(e, 1)
	c.space.tier.entries.Set(e.hash, e)
	if e.dead.Load() { // evicted before otter had it
		c.space.tier.remove(e)
	}
}

// Evicted reports whether the key has been evicted since the claim began.
func (c *Claim) Evicted() bool { return c.evicted.Load() }

// Drop removes the copy in one slot.
func (c *Claim) Drop(slot Slot) { c.space.tier.entries.Invalidate(c.hash(slot)) }

// Release gives up the claim.
func (c *Claim) Release() {
	c.shard.mu.Lock()
	defer c.shard.mu.Unlock()
	c.holders--
	c.retireLocked()
}

func (c *Claim) hash(slot Slot) uint64 {
	return c.space.tier.hash([]byte(c.key), &slot)
}

func (c *Claim) list(e *node) bool {
	c.shard.mu.Lock()
	defer c.shard.mu.Unlock()
	switch {
	case c.void:
		return false
	case c.first == nil:
		c.first = e
	case c.others == nil:
		c.others = map[*node]struct{}{e: {}}
	default:
		c.others[e] = struct{}{}
	}
	return true
}

// forget notes that otter no longer has e.
func (c *Claim) forget(e *node) {
	c.shard.mu.Lock()
	defer c.shard.mu.Unlock()
	if c.void {
		return
	}
	// No eviction can find e from now on, so nobody may be served from it.
	e.dead.Store(true)
	if c.first == e {
		c.first = nil
	}
	delete(c.others, e)
	c.retireLocked()
}

// retireLocked bounds the index by the entries and loads that exist.
func (c *Claim) retireLocked() {
	if !c.void && c.holders == 0 && c.first == nil && len(c.others) == 0 {
		c.void = true
		delete(c.shard.claims, c.key)
	}
}

func (c *Claim) voidLocked() {
	c.void = true
	c.evicted.Store(true)
	c.eachCopy(func(e *node) { e.dead.Store(true) })
}

// cleanUp follows voidLocked, without the lock.
func (c *Claim) cleanUp() {
	if c.eachCopy(c.space.tier.remove); len(c.dependents) > 0 {
		c.space.notify(c.dependents)
	}
}

func (c *Claim) eachCopy(do func(*node)) {
	if c.first != nil {
		do(c.first)
	}
	for e := range c.others {
		do(e)
	}
}
