package lock

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
)

const (
	retryEvery = 100 * time.Millisecond
	// maxRetrying bounds the releases that wait for the store to come back. A lock
	// that does not fit is freed when its lease ends.
	maxRetrying = 1024
)

// A hold is one acquisition, from then until its release.
type hold struct {
	locker      *Locker
	name        string
	owner       Owner
	transaction context.Context // whose end the release awaits

	asking sync.Mutex // held while the store is asked, so that a renewal cannot follow the release

	mu         sync.Mutex
	atMost     time.Duration
	keepUntil  time.Time // atleast
	validUntil time.Time // a tenth before the lease can end, which leaves the holder time to stop
	renewal    *time.Timer
	watchdog   *time.Timer // only while a renewal is due
	frames     []*frame
	over       bool // lost or released
}

func (h *hold) begin(asked time.Time, atLeast time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if atLeast > 0 {
		h.keepUntil = time.Now().Add(atLeast)
	}
	h.grantedLocked(asked)
}

// grantedLocked counts the lease from when it was asked for, as the store
// cannot have begun it earlier.
func (h *hold) grantedLocked(asked time.Time) {
	h.stopTimersLocked()
	h.validUntil = asked.Add(h.atMost - h.atMost/10)
	h.renewal = time.AfterFunc(time.Until(asked.Add(h.atMost/3)), h.startRenewal)
}

func (h *hold) stopTimersLocked() {
	for _, timer := range [...]*time.Timer{h.renewal, h.watchdog} {
		if timer != nil {
			timer.Stop()
		}
	}
}

func (h *hold) watchLocked() {
	h.stopTimersLocked()
	h.watchdog = time.AfterFunc(time.Until(h.validUntil), func() { h.valid() })
}

func (h *hold) startRenewal() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.over {
		return
	}
	h.watchLocked()
	pause := min(retryEvery, h.atMost/10)
	h.locker.renewals.Go(context.Background(), func(ctx context.Context) {
		for h.valid() && h.renew(ctx) != nil && tasks.Sleep(ctx, pause) {
			continue
		}
	})
}

func (h *hold) renew(ctx context.Context) error {
	h.asking.Lock()
	defer h.asking.Unlock()
	h.mu.Lock()
	atMost, over := h.atMost, h.over
	h.mu.Unlock()
	if over {
		return ErrLost
	}
	asked := time.Now()
	held, err := h.locker.store.Keep(ctx, h.name, h.owner, atMost)
	if err != nil {
		return unavailable(h.name, err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !held {
		h.loseLocked()
	}
	if h.over {
		return ErrLost
	}
	h.grantedLocked(asked)
	return nil
}

func (h *hold) extend(ctx context.Context, atLeast, atMost time.Duration) error {
	h.asking.Lock()
	h.mu.Lock()
	now := time.Now()
	h.atMost, h.keepUntil = atMost, now.Add(atLeast)
	// A shorter lease may take effect even if the request fails.
	if shortened := now.Add(atMost - atMost/10); shortened.Before(h.validUntil) && !h.over {
		h.grantedLocked(now)
	}
	h.mu.Unlock()
	h.asking.Unlock()
	return h.renew(context.WithoutCancel(ctx))
}

// valid reports whether the lock is certainly held, and gives it up if not.
func (h *hold) valid() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.validLocked()
}

func (h *hold) validLocked() bool {
	if time.Until(h.validUntil) <= 0 {
		h.loseLocked()
	}
	return !h.over
}

func (h *hold) loseLocked() {
	if h.over {
		return
	}
	h.over = true
	h.stopTimersLocked()
	for _, f := range h.frames {
		f.cancel(ErrLost)
	}
	h.locker.app.Logger().Error("weft: a lock's lease was lost, and its holder is cancelled", "lock", h.name)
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

// leave releases the lock once the context's transaction has ended. Before that,
// the next holder would read what is about to be overwritten.
func (h *hold) leave(ctx context.Context) {
	if !weft.InTransaction(ctx) {
		h.release(context.WithoutCancel(ctx))
		return
	}
	h.transaction = ctx
	h.locker.awaitingCommit.Store(h.name, h)
	release := func(ctx context.Context) {
		h.locker.awaitingCommit.CompareAndDelete(h.name, h)
		h.release(ctx)
	}
	weft.AfterCommit(ctx, release)
	weft.AfterRollback(ctx, release)
}

func (h *hold) release(ctx context.Context) {
	h.mu.Lock()
	h.over = true
	h.stopTimersLocked()
	for _, f := range h.frames { // goroutines that entered again, and have outlived the call
		f.cancel(ErrLost)
	}
	keepUntil := h.keepUntil
	h.mu.Unlock()
	if err := h.free(ctx, keepUntil); err != nil {
		h.locker.app.Logger().WarnContext(ctx, "weft: a lock could not be released, which is retried", "lock", h.name, "error", err)
		h.releaseLater(keepUntil)
	}
}

func (h *hold) free(ctx context.Context, keepUntil time.Time) error {
	h.asking.Lock()
	defer h.asking.Unlock()
	_, err := h.locker.store.Keep(ctx, h.name, h.owner, max(time.Until(keepUntil), 0))
	return err
}

func (h *hold) releaseLater(keepUntil time.Time) {
	l := h.locker
	select {
	case l.retrying <- struct{}{}:
	default:
		return
	}
	l.releases.Go(context.Background(), func(ctx context.Context) {
		defer func() { <-l.retrying }()
		ctx, cancel := context.WithTimeout(ctx, h.atMost)
		defer cancel()
		for h.free(ctx, keepUntil) != nil && tasks.Sleep(ctx, retryEvery) {
			continue
		}
	})
}
