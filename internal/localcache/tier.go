// Package localcache keeps cache entries in memory, within one bound for all of
// an App's caches.
//
// otter decides what stays. This package adds what it lacks: one key has many
// copies, one for each [Slot], and evicting the key drops them all and voids the
// loads that are under way.
package localcache

import (
	"hash/maphash"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
)

// overhead is the measured cost in bytes of an entry apart from its key and
// value: otter's node and table, the entry, its claim and their index.
const overhead = 480

// A Tier is the memory of one App.
type Tier struct {
	// Keyed by hash, so that a look-up needs no string. Entries are compared in
	// full, and a collision only makes one replace the other.
	entries  *otter.Cache[uint64, *entry]
	seed     maphash.Seed
	maxValue int
}

type entry struct {
	dead    atomic.Bool // evicted, though otter may still have it
	hits    atomic.Int32
	key     string
	slot    Slot
	payload any

	claim  *Claim
	hash   uint64
	weight uint32
	ttl    time.Duration
}

// New returns a Tier that holds about maxBytes at most.
func New(maxBytes int64) (*Tier, error) {
	entries, err := otter.New(&otter.Options[uint64, *entry]{
		MaximumWeight:    uint64(maxBytes),
		Weigher:          func(_ uint64, e *entry) uint32 { return e.weight },
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[uint64, *entry]) time.Duration { return e.Value.ttl }),
		OnAtomicDeletion: func(e otter.DeletionEvent[uint64, *entry]) { e.Value.claim.forget(e.Value) },
		// Upkeep runs on the callers, so it keeps pace with them and needs no owner.
		Executor: func(upkeep func()) { upkeep() },
	})
	return &Tier{entries: entries, seed: maphash.MakeSeed(), maxValue: int(min(maxBytes/4, math.MaxInt32/2))}, err
}

// MaxValue returns the size in bytes of the largest value that is worth storing.
func (t *Tier) MaxValue() int { return t.maxValue }

// Close stops the goroutine that removes expired entries.
func (t *Tier) Close() { t.entries.StopAllGoroutines() }

// Get returns what is stored for the key in the slot, or nil.
func (t *Tier) Get(key []byte, slot Slot) any {
	found, ok := t.entries.GetEntryQuietly(t.hash(maphash.Bytes(t.seed, key), slot))
	e := found.Value
	if !ok || e.dead.Load() || e.slot != slot || e.key != string(key) {
		return nil
	}
	if e.worthCounting() {
		t.entries.GetIfPresent(e.hash)
	}
	return e.payload
}

// worthCounting reports whether otter should hear of a hit, which costs as much
// as the rest of it. otter counts no higher than 15, so from then on a sample is
// enough to keep the entry recent.
func (e *entry) worthCounting() bool {
	if e.hits.Load() < 15 {
		e.hits.Add(1)
		return true
	}
	return rand.Uint32()%16 == 0
}

func (t *Tier) hash(ofKey uint64, slot Slot) uint64 {
	hash := ofKey + slot.Variant.hash
	if slot.Partition != "" {
		hash += 31 * maphash.String(t.seed, slot.Partition)
	}
	return hash
}

// remove takes e out of otter, unless something has replaced it. otter calls
// back into the index, so no lock of the index may be held.
func (t *Tier) remove(e *entry) {
	t.entries.ComputeIfPresent(e.hash, func(present *entry) (*entry, otter.ComputeOp) {
		if present == e {
			return nil, otter.InvalidateOp
		}
		return present, otter.CancelOp
	})
}
