// Package local keeps cache entries in memory, within one bound for all of
// an App's caches.
//
// otter decides what stays. This package adds what it lacks: one key has many
// copies, one for each [Slot], and evicting the key drops them all and voids the
// loads that are under way.
package local

import (
	"hash/maphash"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/weft/weft/cache/internal/entry"
)

// overhead is the measured cost in bytes of an entry apart from its key and
// value: otter's node and table, the entry, its claim and their index. See
// BenchmarkHeap in package cache.
const overhead = 512

// otter's bookkeeping is half the cost of a hit, and tells it nothing new once
// an entry's count has reached its ceiling. Such entries are served from a plain
// table, and only a sample of their hits goes through otter, to keep them recent.
const (
	hotSlots  = 1 << 14
	hotAfter  = 15
	hotSample = 32
)

// A Tier is the memory of one App.
type Tier struct {
	// Keyed by hash, so that a look-up needs no string. Entries are compared in
	// full, and a collision only makes one replace the other.
	entries  *otter.Cache[uint64, *node]
	seed     maphash.Seed
	maxValue int
	epoch    time.Time
	trusted  atomic.Int64 // until this long after the epoch
	hot      [hotSlots]atomic.Pointer[node]
}

// A node is an entry with its place in the tier.
type node struct {
	dead    atomic.Bool // evicted, though otter may still have it
	hits    atomic.Int32
	key     string
	slot    Slot
	payload *entry.Entry

	claim   *Claim
	hash    uint64
	weight  uint32
	expires time.Duration // since the tier's epoch
}

// New returns a Tier that holds about maxBytes at most.
func New(maxBytes int64) (*Tier, error) {
	t := &Tier{seed: maphash.MakeSeed(), maxValue: int(min(maxBytes/4, math.MaxInt32/2)), epoch: time.Now()}
	t.trusted.Store(math.MaxInt64)
	var err error
	t.entries, err = otter.New(&otter.Options[uint64, *node]{
		MaximumWeight: uint64(maxBytes),
		Weigher:       func(_ uint64, e *node) uint32 { return e.weight },
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[uint64, *node]) time.Duration {
			return max(e.Value.expires-time.Since(t.epoch), 1) // otter reads 0 as no change
		}),
		OnAtomicDeletion: t.deleted,
		// Upkeep runs on the callers, so it keeps pace with them and needs no owner.
		Executor: func(upkeep func()) { upkeep() },
	})
	return t, err
}

// MaxValue returns the size in bytes of the largest value that is worth storing.
func (t *Tier) MaxValue() int { return t.maxValue }

// TrustUntil makes Get find nothing from the given time on. At first there is no
// such time.
func (t *Tier) TrustUntil(end time.Time) { t.trusted.Store(int64(end.Sub(t.epoch))) }

// Trusted reports whether that time is still to come.
func (t *Tier) Trusted() bool { return time.Since(t.epoch) < time.Duration(t.trusted.Load()) }

// Close stops the goroutine that removes expired entries.
func (t *Tier) Close() { t.entries.StopAllGoroutines() }

// Get returns what is stored for the key in the slot, or nil.
func (t *Tier) Get(key []byte, slot *Slot) *entry.Entry {
	hash := t.hash(key, slot)
	e := t.hot[hash%hotSlots].Load()
	isHot := e != nil && e.hash == hash
	if !isHot {
		if e = t.find(hash); e == nil {
			return nil
		}
	}
	now := time.Since(t.epoch)
	if isHot && now>>4%hotSample == 0 { // the clock is random enough, and is read already
		t.find(hash)
	}
	if now >= e.expires || now >= time.Duration(t.trusted.Load()) || e.dead.Load() || !e.slot.equals(slot) || !slot.Numeric && e.key != string(key) {
		return nil
	}
	return e.payload
}

// find asks otter, which counts the hit.
func (t *Tier) find(hash uint64) *node {
	e, ok := t.entries.GetIfPresent(hash)
	switch {
	case !ok:
		return nil
	case e.hits.Load() < hotAfter:
		e.hits.Add(1)
	case rand.Uint32()%hotSample == 0: // or else two entries would fight over a slot on every hit
		t.hot[hash%hotSlots].Store(e)
		if e.dead.Load() {
			t.cool(e)
		}
	}
	return e
}

func (t *Tier) cool(e *node) { t.hot[e.hash%hotSlots].CompareAndSwap(e, nil) }

func (t *Tier) deleted(event otter.DeletionEvent[uint64, *node]) {
	e := event.Value
	e.claim.forget(e) // which leaves it dead
	e.claim.space.count(e, -1)
	t.cool(e)
}

func (t *Tier) hash(key []byte, slot *Slot) uint64 {
	hash := slot.Variant.hash + uint64(slot.Number) // ids that are close stay apart in the hot table
	if !slot.Numeric {
		hash += maphash.Bytes(t.seed, key)
	}
	if slot.Group != "" {
		hash += 31 * maphash.String(t.seed, slot.Group)
	}
	return hash
}

// remove takes e out of otter, unless something has replaced it. otter calls
// back into the index, so no lock of the index may be held.
func (t *Tier) remove(e *node) {
	t.entries.ComputeIfPresent(e.hash, func(present *node) (*node, otter.ComputeOp) {
		if present == e {
			return nil, otter.InvalidateOp
		}
		return present, otter.CancelOp
	})
}
