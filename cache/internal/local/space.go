package local

import (
	"hash/maphash"
	"sync"
	"sync/atomic"
)

const (
	shardCount   = 16
	stripesEach  = 64
	stripesTotal = shardCount * stripesEach
	maxRecent    = 1024 // in each shard
)

// A Space is one named cache: the keys that are evicted and cleared together.
type Space struct {
	tier   *Tier
	clock  atomic.Uint64 // counts evictions
	shards [shardCount]shard

	// Exact is set before any use. It has evictions remembered by key, for [Space.Hold].
	Exact bool

	entries, bytes atomic.Int64
	notify         func(dependents map[any]struct{})
}

type shard struct {
	mu     sync.Mutex
	claims map[string]*Claim
	// evicted holds the time of the last eviction among the keys of each stripe.
	// Sharing a stripe can only make a Replace more careful than it need be.
	evicted [stripesEach]Mark
	// In an exact space, these have each key that was evicted after forgotten.
	recent, older     map[string]Mark
	turned, forgotten Mark
}

// A Mark is a moment, in a Space's count of evictions.
type Mark uint64

// NewSpace returns an empty Space. Each eviction passes the dependents of its keys to notify.
func (t *Tier) NewSpace(notify func(dependents map[any]struct{})) *Space {
	return &Space{tier: t, notify: notify}
}

// Depend makes a value a dependent of the key, until release is called.
func (s *Space) Depend(key string, dependent any) (release func()) {
	sh, _ := s.locate(key)
	defer sh.mu.Unlock()
	c := s.claimLocked(sh, key)
	if c.dependents == nil {
		c.dependents = map[any]struct{}{}
	}
	c.dependents[dependent] = struct{}{}
	return func() {
		sh.mu.Lock()
		defer sh.mu.Unlock()
		if !c.void {
			delete(c.dependents, dependent)
		}
		c.holders--
		c.retireLocked()
	}
}

// Hold returns the key's claim, which the caller must release, and reports whether the key
// has certainly not been evicted since the given moment.
func (s *Space) Hold(key string, since Mark) (_ *Claim, quiet bool) {
	sh, _ := s.locate(key)
	defer sh.mu.Unlock()
	return s.claimLocked(sh, key), max(sh.forgotten, sh.recent[key], sh.older[key]) <= since
}

func (sh *shard) remember(key string, now Mark) {
	if sh.recent == nil || len(sh.recent) == maxRecent {
		sh.recent, sh.older = map[string]Mark{}, sh.recent
		if sh.older != nil {
			sh.turned, sh.forgotten = now, max(sh.forgotten, sh.turned)
		}
	}
	sh.recent[key] = now
}

// Entries returns how many the space has, counting expired ones until they are removed.
func (s *Space) Entries() int64 { return s.entries.Load() }

// Bytes returns about how much memory those take.
func (s *Space) Bytes() int64 { return s.bytes.Load() }

func (s *Space) count(e *node, sign int64) {
	s.entries.Add(sign)
	s.bytes.Add(sign * int64(e.weight))
}

// Now returns the present moment.
func (s *Space) Now() Mark { return Mark(s.clock.Load()) }

// locate returns the key's shard, locked, and its stripe.
func (s *Space) locate(key string) (*shard, *Mark) {
	stripe := maphash.String(s.tier.seed, key) % stripesTotal
	sh := &s.shards[stripe/stripesEach]
	sh.mu.Lock()
	return sh, &sh.evicted[stripe%stripesEach]
}

func (s *Space) claimLocked(sh *shard, key string) *Claim {
	c := sh.claims[key]
	if c == nil {
		if sh.claims == nil {
			sh.claims = map[string]*Claim{}
		}
		c = &Claim{space: s, shard: sh, key: key}
		sh.claims[key] = c
	}
	c.holders++
	return c
}

// Evict drops every copy of the keys, or of all keys, and voids their claims.
func (s *Space) Evict(all bool, keys []string) {
	if all {
		s.Clear()
	}
	for _, key := range keys {
		s.Replace(key, 0).Release()
	}
}

// Replace is [Space.Evict] by a writer that began at the given moment and knows
// the new value. The claim that it returns is void if the key has been evicted
// since, as it is then unknown whose write came last.
func (s *Space) Replace(key string, began Mark) *Claim {
	sh, evicted := s.locate(key)
	old := sh.claims[key]
	if old != nil {
		old.voidLocked()
		delete(sh.claims, key)
	}
	c := s.claimLocked(sh, key)
	if *evicted > began {
		c.voidLocked()
		delete(sh.claims, key)
	}
	if *evicted = Mark(s.clock.Add(1)); s.Exact {
		sh.remember(key, *evicted)
	}
	sh.mu.Unlock()
	if old != nil {
		old.cleanUp()
	}
	return c
}

// Clear evicts every key.
func (s *Space) Clear() {
	for i := range s.shards {
		sh := &s.shards[i]
		sh.mu.Lock()
		claims, now := sh.claims, Mark(s.clock.Add(1))
		sh.claims, sh.forgotten = nil, now
		for _, c := range claims {
			c.voidLocked()
		}
		for j := range sh.evicted {
			sh.evicted[j] = now
		}
		sh.mu.Unlock()
		for _, c := range claims {
			c.cleanUp()
		}
	}
}
