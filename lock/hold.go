package lock

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
)

const (
	// A store that fails is asked again after firstRetry. For a release, the pause
	// doubles up to lastRetry.
	firstRetry, lastRetry = 100 * time.Millisecond, 2 * time.Second
	// maxRetrying bounds the releases that wait for the store to come back. A lock
	// that does not fit is freed when its lease ends.
	maxRetrying = 1024
)

// Why a lease was lost, for the log.
var (
	errTaken = errors.New("the store no longer has it; it has expired, or was deleted or evicted")
	errLate  = errors.New("no renewal was answered in time; the store or this process has stalled")
)

// A hold is one acquisition, from then until its release.
type hold struct {
	lost        *weft.Counter
	locker      *Locker
	name        string
	owner       Owner
	transaction context.Context // whose end the release awaits

	asking sync.Mutex // held while the store is asked, so that a renewal cannot follow the release

	mu           sync.Mutex
	atMost       time.Duration
	keepUntil    time.Time // atleast
	validUntil   time.Time // a tenth before the lease can end, which leaves the holder time to stop
	renewal      *time.Timer
	watchdog     *time.Timer // only while a renewal is due
	stopRenewing context.CancelFunc
	frames       []*frame
	failure      error // of the last renewal
	over         bool  // lost or released
}

// take asks the store once.
func (h *hold) take(ctx context.Context, c Config) (bool, error) {
	l := h.locker
	if !l.holds.add(h) {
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
		l.holds.remove(h)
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

// grantedLocked counts the lease from when it was asked for, as the store
// cannot have begun it earlier.
func (h *hold) grantedLocked(asked time.Time) {
	h.stopTimersLocked()
	h.failure = nil
	h.validUntil = asked.Add(h.atMost - h.atMost/10)
	h.renewal = time.AfterFunc(time.Until(asked.Add(h.atMost/3)), h.keepRenewing)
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

// keepRenewing ends with its first success, or with the hold.
func (h *hold) keepRenewing() {
	h.mu.Lock()
	if !h.over {
		h.watchLocked()
	}
	pause := min(firstRetry, h.atMost/10)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	h.stopRenewing = cancel
	h.mu.Unlock()
	for h.valid() && h.renew(ctx) != nil && tasks.Sleep(ctx, pause) {
		continue
	}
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
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		h.failure = err
		return unavailable(h.name, err)
	}
	if !held {
		h.loseLocked(errTaken)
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
		h.loseLocked(cmp.Or(h.failure, errLate))
	}
	return !h.over
}

func (h *hold) loseLocked(why error) {
	if !h.over {
		h.endLocked()
		h.lost.Add(1)
		h.locker.app.Logger().Error("weft: a lock's lease was lost, and its holder is cancelled", "lock", h.name, "error", why)
	}
}

func (h *hold) endLocked() {
	h.over = true
	h.stopTimersLocked()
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
	defer h.locker.holds.remove(h)
	defer h.locker.waiters.wake(h.name)
	h.mu.Lock()
	lost, keepUntil, atMost := h.over, h.keepUntil, h.atMost
	h.endLocked() // which cancels goroutines that entered again, and have outlived the call
	h.mu.Unlock()
	switch held, err := h.free(ctx, keepUntil); {
	case err != nil:
		h.locker.app.Logger().WarnContext(ctx, "weft: a lock could not be released, which is retried", "lock", h.name, "error", err)
		h.releaseLater(keepUntil, atMost)
	case !held && !lost:
		h.locker.app.Logger().ErrorContext(ctx, "weft: a lock's lease was lost before its holder finished", "lock", h.name, "error", errTaken)
	}
}

func (h *hold) free(ctx context.Context, keepUntil time.Time) (held bool, err error) {
	h.asking.Lock()
	defer h.asking.Unlock()
	return h.locker.store.Keep(ctx, h.name, h.owner, max(time.Until(keepUntil), 0))
}

func (h *hold) releaseLater(keepUntil time.Time, atMost time.Duration) {
	l := h.locker
	select {
	case l.retrying <- struct{}{}:
	default:
		return
	}
	l.releases.Go(context.Background(), func(ctx context.Context) {
		defer func() { <-l.retrying }()
		ctx, cancel := context.WithTimeout(ctx, atMost)
		defer cancel()
		for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
			if _, err := h.free(ctx, keepUntil); err == nil || !tasks.Sleep(ctx, pause) {
				return
			}
		}
	})
}
