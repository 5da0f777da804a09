// Package expiring is a bounded map in memory whose entries expire, and are
// changed by compare-and-swap. Unlike a cache it never drops a live entry: when
// it is full it refuses new ones.
package expiring

import (
	"context"
	"errors"
	"hash/maphash"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

const (
	shardCount = 16
	overhead   = 128 // bytes for an entry, besides its key and value
	// checkedPerInsert is how many entries each new one checks for expiry, which keeps the
	// expired entries to a fraction of the live ones.
	checkedPerInsert = 4
	// sweepEvery bounds the work that a flood causes while the map is nearly full.
	sweepEvery = 100 * time.Millisecond
)

// ErrFull is returned for an entry that there is no room for.
var ErrFull = errors.New("the store in memory is full of live records; raise its bound, or shorten their time")

// A Map is safe for concurrent use.
type Map struct {
	seed   maphash.Seed
	epoch  time.Time
	budget int64
	bytes  atomic.Int64
	swept  atomic.Int64 // the time of the last sweep, since the epoch
	shards [shardCount]shard
}

type shard struct {
	mu      sync.Mutex
	entries map[string]entry
}

type entry struct {
	value   string
	expires time.Duration // since the epoch
}

// New returns a Map that takes about maxBytes at most.
func New(maxBytes int64) *Map {
	m := &Map{seed: maphash.MakeSeed(), epoch: time.Now(), budget: maxBytes}
	for i := range m.shards {
		m.shards[i].entries = map[string]entry{}
	}
	return m
}

// Swap sets the key to next for ttl if its value is old, and returns the value
// that it found. The empty string stands for no entry.
func (m *Map) Swap(_ context.Context, key, old, next string, ttl time.Duration) (string, error) {
	if old == "" && next != "" {
		m.Usage() // which makes room
	}
	s := &m.shards[maphash.String(m.seed, key)%shardCount]
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Since(m.epoch)
	found, ok := s.entries[key]
	if ok && found.expires <= now {
		m.remove(s, key, found)
		found, ok = entry{}, false
	}
	if found.value != old {
		return found.value, nil
	}
	if ok {
		m.remove(s, key, found) // a replacement is never refused, or finished work would be forgotten
	} else if next != "" {
		if m.dropExpired(s, now, checkedPerInsert); m.bytes.Load() >= m.budget {
			return "", ErrFull
		}
	}
	if next != "" {
		s.entries[key] = entry{next, now + min(ttl, math.MaxInt64/2)}
		m.bytes.Add(size(key, next))
	}
	return old, nil
}

func size(key, value string) int64 { return int64(overhead + len(key) + len(value)) }

func (m *Map) remove(s *shard, key string, e entry) {
	delete(s.entries, key)
	m.bytes.Add(-size(key, e.value))
}

// dropExpired looks at up to n entries, from a random place.
func (m *Map) dropExpired(s *shard, now time.Duration, n int) {
	for key, e := range s.entries {
		if e.expires <= now {
			m.remove(s, key, e)
		}
		if n--; n <= 0 {
			break
		}
	}
}

// Usage returns the bytes that entries take, and the most that they may. While the map is
// nearly full, it drops those that have expired.
func (m *Map) Usage() (used, capacity int64) {
	if used = m.bytes.Load(); used < m.budget/4*3 {
		return used, m.budget
	}
	now := time.Since(m.epoch)
	if last := m.swept.Load(); int64(now)-last >= int64(sweepEvery) && m.swept.CompareAndSwap(last, int64(now)) {
		// One shard for each interval that has passed, so that no call waits for all under load.
		for turn := max(last/int64(sweepEvery), int64(now/sweepEvery)-shardCount); turn < int64(now/sweepEvery); turn++ {
			s := &m.shards[turn%shardCount]
			s.mu.Lock()
			m.dropExpired(s, now, len(s.entries))
			s.mu.Unlock()
		}
	}
	return m.bytes.Load(), m.budget
}
