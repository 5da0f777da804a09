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
	"time"
)

const (
	shardCount = 16
	overhead   = 128 // bytes for an entry, besides its key and value
	// glance is how many entries each new one checks for expiry, which keeps the
	// dead to a fraction of the living.
	glance = 4
	// sweepEvery bounds the work that a flood causes while a shard is full.
	sweepEvery = 100 * time.Millisecond
)

// ErrFull is returned for an entry that there is no room for.
var ErrFull = errors.New("the store in memory is full of live records; raise its bound, or shorten their time")

// A Map is safe for concurrent use.
type Map struct {
	seed   maphash.Seed
	epoch  time.Time
	budget int64 // of each shard
	shards [shardCount]shard
}

type shard struct {
	mu      sync.Mutex
	entries map[string]entry
	bytes   int64
	swept   time.Duration
}

type entry struct {
	value   string
	expires time.Duration // since the epoch
}

// New returns a Map that takes about maxBytes at most.
func New(maxBytes int64) *Map {
	m := &Map{seed: maphash.MakeSeed(), epoch: time.Now(), budget: maxBytes / shardCount}
	for i := range m.shards {
		m.shards[i].entries = map[string]entry{}
	}
	return m
}

// Swap sets the key to next for ttl if its value is old, and returns the value
// that it found. The empty string stands for no entry.
func (m *Map) Swap(_ context.Context, key, old, next string, ttl time.Duration) (string, error) {
	s := &m.shards[maphash.String(m.seed, key)%shardCount]
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Since(m.epoch)
	found, ok := s.entries[key]
	if ok && found.expires <= now {
		s.remove(key, found)
		found, ok = entry{}, false
	}
	if found.value != old {
		return found.value, nil
	}
	if ok {
		s.remove(key, found) // and its successor always has room, or finished work would be forgotten
	} else if next != "" && !s.makeRoom(now, m.budget) {
		return "", ErrFull
	}
	if next != "" {
		s.entries[key] = entry{next, now + min(ttl, math.MaxInt64/2)}
		s.bytes += size(key, next)
	}
	return old, nil
}

func size(key, value string) int64 { return int64(overhead + len(key) + len(value)) }

func (s *shard) remove(key string, e entry) {
	delete(s.entries, key)
	s.bytes -= size(key, e.value)
}

func (s *shard) makeRoom(now time.Duration, budget int64) bool {
	left := glance
	if s.bytes >= budget && now-s.swept >= sweepEvery {
		left, s.swept = len(s.entries), now
	}
	for key, e := range s.entries { // from a random place
		if e.expires <= now {
			s.remove(key, e)
		}
		if left--; left <= 0 {
			break
		}
	}
	return s.bytes < budget
}
