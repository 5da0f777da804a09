package limit

import (
	"sync"
	"time"
)

const (
	shardCount = 64
	// A new key looks at this many others for one to replace: a few for an empty
	// one, and more for the least used when the table is full.
	glance, search = 2, 16
)

// A table holds this process's windows, by a seeded 64-bit hash of their keys.
//
// When it is full, a new key replaces a little-used one. It never replaces a
// client that is being refused: if it finds only those, it is refused itself.
type table struct {
	perShard int
	shards   [shardCount]shard
}

type shard struct {
	mu      sync.Mutex
	windows map[uint64]*window
	_       [48]byte // a cache line each
}

func newTable(maxKeys int) *table {
	t := &table{perShard: max(maxKeys/shardCount, search)}
	for i := range t.shards {
		t.shards[i].windows = map[uint64]*window{}
	}
	return t
}

func (t *table) lock(id uint64) *shard {
	s := &t.shards[id%shardCount]
	s.mu.Lock()
	return s
}

func (t *table) take(id uint64, rule *Rule, now time.Duration) Decision {
	s := t.lock(id)
	defer s.mu.Unlock()
	if w := s.window(id, rule, now, t.perShard); w != nil {
		return w.take(now, rule.Per)
	}
	return Decision{Reset: min(rule.Per, time.Second)}
}

// blocked returns how long a refusal still holds.
func (t *table) blocked(id uint64, now time.Duration) time.Duration {
	s := t.lock(id)
	defer s.mu.Unlock()
	if w := s.windows[id]; w != nil {
		return w.blockedUntil - now
	}
	return 0
}

// note records a shared store's decision, so that this node can go on from it
// if the store fails.
func (t *table) note(id uint64, rule *Rule, asked time.Duration, d Decision) {
	s := t.lock(id)
	defer s.mu.Unlock()
	switch w := s.window(id, rule, asked, t.perShard); {
	case w == nil:
	case d.Allowed:
		w.expire(asked)
		w.add(asked, rule.Per)
	default:
		w.blockedUntil = asked + d.Reset
	}
}

// window returns nil if there is no room for a new key.
func (s *shard) window(id uint64, rule *Rule, now time.Duration, capacity int) *window {
	if w := s.windows[id]; w != nil {
		return w
	}
	if !s.makeRoom(now, capacity) {
		return nil
	}
	w := &window{limit: int32(rule.Count)}
	s.windows[id] = w
	return w
}

func (s *shard) makeRoom(now time.Duration, capacity int) bool {
	var victim uint64
	least, seen := int64(precious), 0
	for id, w := range s.windows { // from a random place
		if worth := w.worth(now); worth == 0 {
			delete(s.windows, id)
		} else if worth < least {
			victim, least = id, worth
		}
		if seen++; seen >= search || seen >= glance && len(s.windows) < capacity {
			break
		}
	}
	if len(s.windows) >= capacity && least < precious {
		delete(s.windows, victim)
	}
	return len(s.windows) < capacity
}
