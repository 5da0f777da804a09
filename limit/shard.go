package limit

import (
	"sync"
	"time"
)

// A new key looks at this many others for one to replace: a few for an empty
// one, and more for the least used when the shard is full.
const shortSearch, longSearch = 2, 16

// A shard is a chained hash table. The built-in map would hash each id again,
// at a seventh of a call's cost, and cannot resume a walk.
type shard struct {
	mu      sync.Mutex
	buckets []*entry // a power of two, and at least twice size
	size    int
	cursor  uint64   // the bucket that makeRoom looked at last
	_       [16]byte // a cache line each
}

type entry struct {
	id   uint64
	next *entry
	window
}

func (s *shard) bucket(n uint64) **entry { return &s.buckets[n&uint64(len(s.buckets)-1)] }

// link returns the pointer to id's entry, which is nil if it has none.
func (s *shard) link(id uint64) **entry {
	link := s.bucket(id)
	for *link != nil && (*link).id != id {
		link = &(*link).next
	}
	return link
}

func (s *shard) remove(e *entry) {
	*s.link(e.id) = e.next
	s.size--
}

// open returns a new key's entry, or nil if there is no room for it.
func (s *shard) open(id uint64, now time.Duration, capacity int) *entry {
	if !s.makeRoom(now, capacity) {
		return nil
	}
	if s.size++; 2*s.size > len(s.buckets) {
		s.grow()
	}
	e := &entry{id: id}
	*s.link(id) = e
	return e
}

func (s *shard) grow() {
	old := s.buckets
	s.buckets = make([]*entry, 2*len(old))
	for _, e := range old {
		for e != nil {
			next, head := e.next, s.bucket(e.id)
			e.next, *head = *head, e
			e = next
		}
	}
}

func (s *shard) makeRoom(now time.Duration, capacity int) bool {
	var victim *entry
	least := int64(maxPriority)
	// A shard that is not full may be nearly empty, so its short search counts buckets.
	for buckets, seen := 0, 0; buckets < 2*shortSearch || s.size >= capacity && seen < longSearch; buckets++ {
		s.cursor++
		for e := *s.bucket(s.cursor); e != nil; e, seen = e.next, seen+1 {
			if priority := e.priority(now); priority == 0 {
				s.remove(e)
			} else if priority < least {
				victim, least = e, priority
			}
		}
	}
	if s.size >= capacity && victim != nil {
		s.remove(victim)
	}
	return s.size < capacity
}
