package lock_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
)

func TestLeaseIsRenewedThroughAShortOutage(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		end := a.holds(time.Hour)
		a.link.down.Store(true)
		time.Sleep(26 * time.Second)
		a.link.down.Store(false)
		time.Sleep(59 * time.Minute)
		b.tries(lock.ErrBusy)
		is(t, <-end, nil)
	})
}

func TestHolderIsCancelledBeforeItsLeaseEnds(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		began, end := time.Now(), a.holds(time.Hour)
		a.link.down.Store(true)
		is(t, <-end, lock.ErrLost)
		equal(t, time.Since(began), 27*time.Second)
		a.logged(`cancelled" lock=job error="the store is down"`)
		b.tries(lock.ErrBusy)
		time.Sleep(3 * time.Second)
		b.tries(nil)
	})
}

func (n *node) evict() { must(n.link.Store.Keep(n.t.Context(), "job", *n.link.owner.Load(), 0)) }

func TestEvictionIsNoticedAtTheNextRenewalOrTheRelease(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		began, first := time.Now(), a.holds(time.Hour)
		a.evict()
		second := b.holds(15 * time.Second)
		is(t, <-first, lock.ErrLost)
		equal(t, time.Since(began), 10*time.Second)
		a.tries(lock.ErrBusy)
		time.Sleep(time.Second)
		b.evict()
		is(t, <-second, nil)
		b.logged("lost before its holder finished")
	})
}

func TestOutageIsNotTakenForBusy(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		a.link.losesReplies.Store(true)
		err := a.Await(t.Context(), func(context.Context) error { panic("it ran") })
		is(t, err, weft.Unavailable)
		equal(t, errors.Is(err, lock.ErrBusy), false)
		b.tries(nil) // what was granted unheard is given back
	})
}

func TestFailedReleaseIsRetried(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		is(t, a.Run(t.Context(), func(context.Context) error { a.link.down.Store(true); return nil }), nil)
		time.Sleep(5 * time.Second)
		b.tries(lock.ErrBusy)
		a.link.down.Store(false)
		time.Sleep(2 * time.Second)
		b.tries(nil)
	})
}

func TestAssertCoversTheOuterLocks(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		is(t, lock.Assert(t.Context()), lock.ErrNotHeld)
		is(t, a.Run(t.Context(), func(ctx context.Context) error {
			return b.Unnamed(ctx, func(ctx context.Context) error {
				is(t, lock.Assert(ctx), nil)
				a.link.down.Store(true)
				<-ctx.Done()
				is(t, context.Cause(ctx), lock.ErrLost)
				return lock.Assert(ctx)
			})
		}), lock.ErrLost)
	})
}

func TestExtendSetsBothTimesFromNow(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		is(t, lock.Extend(t.Context(), 0, time.Hour), lock.ErrNotHeld)
		is(t, a.Run(t.Context(), func(ctx context.Context) error {
			says(t, lock.Extend(ctx, time.Hour, time.Minute), "atleast is")
			time.Sleep(time.Second)
			is(t, lock.Extend(ctx, 10*time.Minute, time.Hour), nil)
			a.link.down.Store(true)
			time.Sleep(9 * time.Minute)
			a.link.down.Store(false)
			return lock.Assert(ctx)
		}), nil)
		time.Sleep(time.Minute - 1)
		b.tries(lock.ErrBusy)
		time.Sleep(time.Nanosecond)
		b.tries(nil)
	})
}

func TestFailedExtendCountsOnTheShorterLease(t *testing.T) {
	for atMost, want := range map[time.Duration]time.Duration{time.Second: 900 * time.Millisecond, time.Hour: 27 * time.Second} {
		twoNodes(t, func(t *testing.T, a, _ *node) {
			began := time.Now()
			is(t, a.Run(t.Context(), func(ctx context.Context) error {
				a.link.down.Store(true)
				is(t, lock.Extend(ctx, 0, atMost), weft.Unavailable)
				<-ctx.Done()
				return ctx.Err()
			}), lock.ErrLost)
			equal(t, time.Since(began), want)
		})
	}
}

func TestStopLetsAHolderFinishAndRefusesOthers(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		began, end, waiter := time.Now(), a.holds(time.Minute), make(chan error, 1)
		go func() { waiter <- a.Await(t.Context(), nothing) }()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		is(t, a.app.Stop(ctx), nil)
		equal(t, time.Since(began), time.Minute)
		is(t, <-end, nil)
		is(t, <-waiter, weft.ErrStopped)
		a.tries(weft.ErrStopped)
		b.tries(nil)
	})
}

func TestStopCancelsAHolderAtItsDeadlineButReleasesNothing(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		is(t, a.Run(t.Context(), func(ctx context.Context) error {
			is(t, a.app.Stop(t.Context()), context.DeadlineExceeded)
			is(t, context.Cause(ctx), lock.ErrLost)
			b.tries(lock.ErrBusy)
			return nil
		}), nil)
		b.tries(nil)
	})
}
