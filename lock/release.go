package lock

import (
	"context"
	"time"

	"github.com/weft/weft/txn"
)

// maxRetrying bounds the releases that wait for the store to come back. A lock
// that does not fit is freed when its lease ends.
const maxRetrying = 1024

// leave releases the lock once the context's transaction has ended, and each other
// one that holds the call's writes. Before that, the next holder would read what is
// about to be overwritten.
func (h *hold) leave(ctx context.Context) {
	h.writes.AddEnclosing()
	if _, open := h.writes.Reported(); open {
		h.writes.Require(h.check) // or the next holder's writes could be overwritten
	}
	waits := txn.Active(ctx)
	if waits {
		h.locker.awaitingCommit.Store(h.name, h)
	}
	h.writes.Then(true, func(ctx context.Context, _ txn.Fate, last bool) {
		if last && waits {
			h.locker.awaitingCommit.CompareAndDelete(h.name, h)
		}
		if last {
			h.release(ctx)
		}
	})
}

func (h *hold) check() error {
	if !h.valid() {
		return ErrLost
	}
	return nil
}

func (h *hold) release(ctx context.Context) {
	defer h.locker.holds.Done(&h.abort)
	defer h.endFresh()
	defer h.locker.waiters.wake(h.name)
	h.mu.Lock()
	lost, keepUntil, atMost := h.over, h.keepUntil, h.atMost
	h.endLocked() // which cancels goroutines that entered again, and have outlived the call
	h.mu.Unlock()
	switch held, err := h.free(ctx, keepUntil); {
	case err != nil:
		h.locker.app.Logger().WarnContext(ctx, "weft: a lock could not be released; retrying", "lock", h.name, "error", err)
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

// releaseLater gives up after atMost, when the lease has ended by itself.
func (h *hold) releaseLater(keepUntil time.Time, atMost time.Duration) {
	leaseEnd := time.Now().Add(atMost)
	h.locker.releases.Add(h.owner.Token, maxRetrying, func(ctx context.Context) (err error) {
		if time.Now().Before(leaseEnd) {
			_, err = h.free(ctx, keepUntil)
		}
		return err
	})
}
