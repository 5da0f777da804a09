package lock

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weft/weft/internal/tasks"
)

// renewalRetry is the longest pause after a renewal that has failed.
const renewalRetry = 100 * time.Millisecond

// Why a lease was lost, for the log.
var (
	errTaken = errors.New("the store no longer has it; it has expired, or was deleted or evicted")
	errLate  = errors.New("no renewal was answered in time; the store or this process has stalled")
)

// grantedLocked counts the lease from when it was asked for, as the store
// cannot have begun it earlier.
func (h *hold) grantedLocked(asked time.Time) {
	h.stopTimerLocked()
	h.failure = nil
	h.validUntil = asked.Add(h.atMost - h.atMost/10)
	h.timer = time.AfterFunc(time.Until(asked.Add(h.atMost/3)), h.keepRenewing)
}

func (h *hold) stopTimerLocked() {
	if h.timer != nil {
		h.timer.Stop()
	}
}

// keepRenewing ends with its first success, or with the hold.
func (h *hold) keepRenewing() {
	h.mu.Lock()
	if !h.over {
		h.stopTimerLocked()
		h.timer = time.AfterFunc(time.Until(h.validUntil), func() { h.valid() })
	}
	pause := min(renewalRetry, h.atMost/10)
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
