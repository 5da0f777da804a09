package lock

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
)

// A hold is one acquisition, from then until its release.
type hold struct {
	lost     *weft.Counter
	locker   *Locker
	name     string
	owner    Owner
	writes   *txn.Writes        // whose fate the release awaits
	abort    context.CancelFunc // for a Stop that has reached its deadline
	endFresh func()             // lets the holder's context use caches again

	asking sync.Mutex // held while the store is asked, so that a renewal cannot follow the release

	mu           sync.Mutex
	atMost       time.Duration
	keepUntil    time.Time   // atleast
	validUntil   time.Time   // a tenth before the lease can end, which leaves the holder time to stop
	timer        *time.Timer // for the next renewal or, while one is due, for validUntil
	stopRenewing context.CancelFunc
	frames       []*frame
	failure      error // of the last renewal
	over         bool  // lost or released
}

// take asks the store once.
func (h *hold) take(ctx context.Context, c Config) (bool, error) {
	l := h.locker
	if !l.holds.Add(&h.abort) {
		return false, weft.ErrStopped
	}
	asked := time.Now()
	// To leave in mid-request would leave it unknown who has the lock.
	ok, err := l.store.Acquire(context.WithoutCancel(ctx), h.name, h.owner, c.AtMost)
	if err != nil {
		h.releaseLater(time.Time{}, c.AtMost) // only the reply may have been lost
		err = unavailable(h.name, err)
	}
	if err != nil || !ok {
		l.holds.Done(&h.abort)
		return false, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if c.AtLeast > 0 {
		h.keepUntil = time.Now().Add(c.AtLeast)
	}
	h.grantedLocked(asked)
	return true, nil
}

func (h *hold) loseToStop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.loseLocked(weft.ErrStopped)
}

func (h *hold) endLocked() {
	h.over = true
	h.stopTimerLocked()
	if h.stopRenewing != nil {
		h.stopRenewing()
	}
	for _, f := range h.frames {
		f.cancel(ErrLost)
	}
}

func (h *hold) enter(f *frame) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.validLocked() {
		f.cancel(ErrLost)
		return false
	}
	h.frames = append(h.frames, f)
	return true
}

func (h *hold) exit(f *frame) {
	f.ended.Store(true)
	f.cancel(nil)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.frames = slices.DeleteFunc(h.frames, func(other *frame) bool { return other == f })
}
