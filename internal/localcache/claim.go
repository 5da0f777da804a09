package localcache

import (
	"hash/maphash"
	"math"
	"time"
)

// A Claim is the life of one key between two evictions. All who load the key in
// that time hold the same Claim, and it lists the copies that they stored.
type Claim struct {
	space *Space
	shard *shard
	key   string

	// Guarded by shard.mu, and fixed once void.
	void    bool
	holders int32
	first   *entry              // most keys have one copy
	others  map[*entry]struct{} // the rest
}

// Store keeps payload, which takes size bytes, unless the claim is void.
func (c *Claim) Store(slot Slot, payload any, size int, expires time.Time) {
	e := &entry{
		key: c.key, slot: slot, payload: payload, claim: c,
		expires: min(expires.Sub(c.space.tier.epoch), math.MaxInt64/2),
		hash:    c.hash(slot),
		weight:  uint32(overhead + len(c.key) + len(slot.Partition) + size + size/8), // the allocator rounds up by as much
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
	return c.space.tier.hash(maphash.String(c.space.tier.seed, c.key), slot)
}

func (c *Claim) list(e *entry) bool {
	c.shard.mu.Lock()
	defer c.shard.mu.Unlock()
	switch {
	case c.void:
		return false
	case c.first == nil:
		c.first = e
	case c.others == nil:
		c.others = map[*entry]struct{}{e: {}}
	default:
		c.others[e] = struct{}{}
	}
	return true
}

// forget notes that otter no longer has e.
func (c *Claim) forget(e *entry) {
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
	c.eachCopy(func(e *entry) { e.dead.Store(true) })
}

func (c *Claim) removeCopies() { c.eachCopy(c.space.tier.remove) }

func (c *Claim) eachCopy(do func(*entry)) {
	if c.first != nil {
		do(c.first)
	}
	for e := range c.others {
		do(e)
	}
}
