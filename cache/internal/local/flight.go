package local

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/vary"
)

// patience is how long callers wait for another's load before some of them load too.
// That load may be hung, or may need something that a waiting caller holds, such as
// an executor's worker or a mutex. The number who load doubles after each such time,
// so no cycle of waits lasts, and a source that is only slow gets no stampede.
const patience = 5 * time.Second

// A Flight is the loading of one key for one slot, which other callers can wait for.
// It belongs to a [Claim], so a caller who comes after an eviction starts another.
type Flight struct {
	Began   time.Time
	InBatch bool
	Watcher atomic.Pointer[vary.Watcher] // of the body, once that runs

	Claim *Claim
	slot  Slot

	// Guarded by the claim's shard, and fixed once it has ended.
	next    *Flight
	done    chan struct{} // made for the first who waits, and again by Wake
	due     time.Time     // when more callers may load
	loaders int           // who have been let in, besides the first
	allowed int
	ended   bool
	result  Result
}

// A Result is what a flight offers to those who waited for it.
type Result struct {
	Entry     *entry.Entry  // nil if there is none for them
	Err       error         // a fault, which is for callers of Reader only
	Reader    any           // whose body ran
	Watcher   *vary.Watcher // nil if no body ran
	Abandoned bool          // its caller gave up
}

// A Role says what a caller does about a flight.
type Role uint8

// The roles. A caller that loads must call [Flight.End].
const (
	Wait    Role = iota
	Load         // nothing is stored for the key
	Recheck      // as Load, but the key may have been stored since the caller looked
)

// Join returns a flight for the key: one under way that the caller accepts, or else own.
// It must be called before the source is read.
func (s *Space) Join(key string, slot Slot, own *Flight, accepts func(*Flight) bool) (*Flight, Role) {
	sh, _ := s.locate(key)
	defer sh.mu.Unlock()
	c := s.claimLocked(sh, key)
	f := c.flights
	for f != nil && f.slot != slot {
		f = f.next
	}
	switch {
	case f == nil || !accepts(f):
		own.Claim, own.slot, own.next, c.flights = c, slot, c.flights, own
		if c.first == nil && len(c.others) == 0 {
			return own, Load
		}
		return own, Recheck
	case f.admitsLocked():
		return f, Recheck
	default:
		c.holders--
		return f, Wait
	}
}

// admitsLocked reports whether one more caller may load.
func (f *Flight) admitsLocked() bool {
	switch now := time.Now(); {
	case f.done == nil:
		f.done, f.due = make(chan struct{}), now.Add(patience)
	case !now.Before(f.due):
		f.due, f.allowed = now.Add(patience), 2*f.loaders+1
	}
	if f.loaders == f.allowed {
		return false
	}
	f.loaders++
	return true
}

// Wait returns the flight's result. It returns nil if the caller should [Space.Join]
// again, or if ctx has ended.
func (f *Flight) Wait(ctx context.Context) *Result {
	f.Claim.shard.mu.Lock()
	ended, due, done := f.ended, f.due, f.done
	f.Claim.shard.mu.Unlock()
	if ended {
		return &f.result
	}
	if f.Needs(ctx) { // since the caller has joined
		return nil
	}
	if watcher := f.Watcher.Load(); watcher != nil {
		watcher.PassOn(ctx)
	}
	timer := time.NewTimer(time.Until(due))
	defer timer.Stop()
	select {
	case <-done:
	case <-timer.C:
	case <-ctx.Done():
		return nil
	}
	f.Claim.shard.mu.Lock()
	defer f.Claim.shard.mu.Unlock()
	if !f.ended {
		return nil
	}
	return &f.result
}

// Needs reports whether the load waits for something that the caller of ctx holds.
func (f *Flight) Needs(ctx context.Context) bool {
	watcher := f.Watcher.Load()
	return watcher != nil && watcher.Needs(ctx)
}

// Wake has those who wait join again.
func (f *Flight) Wake() {
	f.Claim.shard.mu.Lock()
	defer f.Claim.shard.mu.Unlock()
	if f.done != nil && !f.ended {
		close(f.done)
		f.done = make(chan struct{})
	}
}

// End gives up one loader's claim. The first to end sets the result. It comes after
// [Claim.Store], so a caller always finds the flight or what it stored.
func (f *Flight) End(result Result) {
	c := f.Claim
	c.shard.mu.Lock()
	defer c.shard.mu.Unlock()
	if !f.ended {
		link := &c.flights
		for *link != f {
			link = &(*link).next
		}
		*link, f.ended = f.next, true
		if f.done != nil {
			f.result = result
			close(f.done)
		}
	}
	c.holders--
	c.retireLocked()
}
