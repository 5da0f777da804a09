package dedupe

import (
	"context"
	"hash/maphash"
	"net/netip"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/vary"
)

const (
	// Once a store is this full, the rest is for clients that have little in it.
	nearlyFullPercent = 85
	callerShare       = 64 // as a fraction of the store
	tenantShare       = 8
	recordOverhead    = 160
	buckets           = 512
)

// A client is whom a record is counted for. The service itself is the zero client.
type client struct {
	tenant, user string
	addr         netip.Prefix
}

func clientOf(ctx context.Context) client {
	c := weft.CallerFrom(vary.Ignore(ctx))
	if c.User != "" || !c.Addr.IsValid() {
		return client{tenant: c.Tenant, user: c.User}
	}
	addr := c.Addr.Unmap()
	network, _ := addr.Prefix(min(addr.BitLen(), 64))
	return client{tenant: c.Tenant, addr: network}
}

// shares estimates the bytes that each caller and tenant has in the store, from this node
// and one guard, in fixed memory. It is a count-min sketch for this window and the last.
type shares struct {
	mu      sync.Mutex
	seed    maphash.Seed
	began   time.Time
	windows *[2][buckets]int64
}

// bucketsOf returns the client's two buckets, after it has dropped the windows that are over.
func (s *shares) bucketsOf(c client, window time.Duration) [2]uint64 {
	if s.windows == nil {
		s.windows, s.seed, s.began = new([2][buckets]int64), maphash.MakeSeed(), time.Now()
	}
	if age := time.Since(s.began); age >= window {
		if s.windows[1] = s.windows[0]; age/2 >= window {
			clear(s.windows[1][:])
		}
		clear(s.windows[0][:])
		s.began = time.Now()
	}
	sum := maphash.Comparable(s.seed, c)
	return [...]uint64{sum % (buckets / 2), buckets/2 + sum>>32%(buckets/2)}
}

func (s *shares) add(store Store, c client, record int, window time.Duration) {
	if _, bounded := store.(Bounded); !bounded || record == 0 || c == (client{}) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	count := func(c client) {
		for _, i := range s.bucketsOf(c, window) {
			s.windows[0][i] += int64(record + recordOverhead)
		}
	}
	if count(c); c.tenant != "" && c != (client{tenant: c.tenant}) {
		count(client{tenant: c.tenant})
	}
}

// exceeds reports whether the client may store no more.
func (s *shares) exceeds(store Store, c client, window time.Duration) bool {
	bounded, ok := store.(Bounded)
	if !ok || c == (client{}) {
		return false
	}
	used, capacity := bounded.Usage()
	if capacity <= 0 || used < capacity/100*nearlyFullPercent {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	bytes := func(c client) int64 {
		at := s.bucketsOf(c, window)
		return min(s.windows[0][at[0]]+s.windows[1][at[0]], s.windows[0][at[1]]+s.windows[1][at[1]])
	}
	return bytes(c) > capacity/callerShare || c.tenant != "" && bytes(client{tenant: c.tenant}) > capacity/tenantShare
}
