package lock_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/lock/internal/fixture"
	"github.com/weft/weft/store/memstore"
)

const jobs = "github.com/weft/weft/lock/internal/fixture.Jobs"

func TestBusyLockRefusesUntilItsHolderEnds(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		end := a.holds(time.Second)
		a.tries(lock.ErrBusy)
		b.tries(weft.Conflict)
		equal(t, must(b.Named(t.Context(), "other", nothing)), "other")
		is(t, <-end, nil)
		b.tries(nil)
		a.logged("")
	})
}

func TestWaitEndsWithTheLockItsTimeOrItsContext(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		began := time.Now()
		a.holds(8 * time.Second)
		is(t, b.Await(t.Context(), nothing), lock.ErrBusy)
		equal(t, time.Since(began), 5*time.Second)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		is(t, b.Await(ctx, nothing), context.DeadlineExceeded)
		equal(t, time.Since(began), 6*time.Second)
		is(t, b.Await(t.Context(), nothing), nil)
		equal(t, time.Since(began).Truncate(200*time.Millisecond), 8*time.Second)
	})
}

func TestScheduledRunIsSkippedOnlyForItsOwnLock(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		end := a.holds(time.Second)
		skipped := func(err error) bool {
			is(t, err, lock.ErrBusy)
			_, ok := errors.AsType[*lock.SkippedError](err)
			return ok
		}
		equal(t, skipped(b.Await(lock.SkipIfBusy(t.Context(), jobs+".Await"), nothing)), true)
		inner := func(ctx context.Context) error { return b.Run(ctx, nothing) }
		equal(t, skipped(b.Unnamed(lock.SkipIfBusy(t.Context(), jobs+".Unnamed"), inner)), false)
		is(t, <-end, nil)
	})
}

func TestAtLeastCountsFromTheStartAndDelaysNoCaller(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		began := time.Now()
		is(t, a.Linger(t.Context(), func(context.Context) error { time.Sleep(4 * time.Second); return errWork }), errWork)
		equal(t, time.Since(began), 4*time.Second)
		time.Sleep(6*time.Second - 1)
		b.tries(lock.ErrBusy)
		time.Sleep(time.Nanosecond)
		b.tries(nil)
	})
}

func TestDirectiveOverridesTheAppsDefaults(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, _ *node) {
		is(t, a.Run(t.Context(), nothing), nil)
		equal(t, time.Duration(a.link.lease.Load()), 30*time.Second)
	})
	twoNodes(t, func(t *testing.T, a, b *node) {
		is(t, a.Run(t.Context(), nothing), nil)
		equal(t, time.Duration(a.link.lease.Load()), time.Hour)
		b.tries(lock.ErrBusy)
		time.Sleep(time.Minute)
		b.tries(nil)
		b.tries(nil)
		equal(t, time.Duration(b.link.lease.Load()), 20*time.Second)
	}, lock.WithDefaults(time.Minute, time.Hour))
}

func TestDefaultNameHasTheAppThePackageAndTheInstance(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		east := must(fixture.NewJobs(b.app, weft.WithInstance("east")))
		is(t, a.Unnamed(t.Context(), func(context.Context) error {
			equal(t, must(b.Holder(t.Context(), "shop:"+jobs+".Unnamed")) != nil, true)
			is(t, b.Unnamed(t.Context(), nothing), lock.ErrBusy)
			return east.Unnamed(t.Context(), func(context.Context) error {
				equal(t, must(b.Holder(t.Context(), "shop:"+jobs+".Unnamed:east")) != nil, true)
				return nil
			})
		}), nil)
	})
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, options := range map[string][]weft.Option{
		"no store for locks":  nil,
		"has a store already": {lock.UseStore(&link{}), lock.UseStore(&link{})},
		"atleast is 1h0m0s":   {lock.WithDefaults(time.Hour, time.Minute)},
		"set twice":           {lock.WithDefaults(0, time.Hour), lock.WithDefaults(0, time.Hour)},
		"the store is nil":    {lock.UseStore(nil)},
		"atmost is 0s":        {lock.WithDefaults(0, 0)},
	} {
		app, err := weft.New("shop", options...)
		if err == nil {
			_, err = fixture.NewJobs(app)
			is(t, app.Stop(t.Context()), nil)
		}
		says(t, err, want)
	}
	twoNodes(t, func(t *testing.T, a, _ *node) {
		for want, c := range map[string]lock.Config{
			"has 0 bytes":    {},
			"all spaces":     {Name: " "},
			"has 1025 bytes": {Name: strings.Repeat("x", 1025)},
			"wait is -1s":    {Name: "x", Wait: -time.Second},
			"atleast is -1s": {Name: "x", AtLeast: -time.Second},
			"atmost is 1ms":  {Name: "x", AtMost: time.Millisecond},
		} {
			says(t, a.Do(t.Context(), c, nothing), want)
			_, err := a.Wrap(c, nothing)
			says(t, err, want)
		}
		_, err := a.Named(t.Context(), "", nothing)
		says(t, err, "Jobs.Named")
	})
}

func TestChosenStoreServesInEitherOrder(t *testing.T) {
	chosen := &link{}
	chosen.down.Store(true)
	for _, options := range [][]weft.Option{{memstore.Use(), lock.UseStore(chosen)}, {lock.UseStore(chosen), memstore.Use()}} {
		app := must(weft.New("shop", options...))
		is(t, must(lock.Of(app)).Do(t.Context(), lock.Config{Name: "job"}, nothing), errDown)
		is(t, app.Stop(t.Context()), nil)
	}
}

func TestCallChainEntersAgainButBackgroundWorkDoesNot(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		var stale context.Context
		is(t, a.Run(t.Context(), func(ctx context.Context) error {
			stale = context.WithoutCancel(ctx)
			is(t, a.Unnamed(ctx, func(ctx context.Context) error { return a.Run(ctx, lock.Assert) }), nil)
			b.tries(lock.ErrBusy) // the inner call has released nothing
			is(t, b.Run(ctx, nothing), lock.ErrBusy)
			is(t, a.Run(weft.Detach(ctx), nothing), lock.ErrBusy)
			is(t, lock.Assert(weft.Detach(ctx)), lock.ErrNotHeld)
			_, err := a.Launch(ctx, nothing).Wait(ctx)
			is(t, err, lock.ErrBusy)
			return lock.Assert(ctx)
		}), nil)
		end := b.holds(time.Second)
		is(t, a.Run(stale, nothing), lock.ErrBusy)
		is(t, lock.Assert(stale), lock.ErrNotHeld)
		is(t, <-end, nil)
	})
}

func TestGoroutineThatOutlivesTheHolderIsCancelled(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, _ *node) {
		entered, end := make(chan struct{}), make(chan error)
		is(t, a.Run(t.Context(), func(ctx context.Context) error {
			go func() {
				end <- a.Run(context.WithoutCancel(ctx), func(ctx context.Context) error { close(entered); <-ctx.Done(); return ctx.Err() })
			}()
			<-entered
			return nil
		}), nil)
		is(t, <-end, lock.ErrLost)
	})
}

func TestPanicAndGoexitRelease(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		for _, leave := range []func(){func() { panic("boom") }, runtime.Goexit} {
			end := make(chan error)
			go weft.Protect(func() error {
				return a.Run(t.Context(), func(context.Context) error { leave(); return nil })
			}, func(err error) { end <- err })
			is(t, <-end, weft.Internal)
			b.tries(nil)
		}
	})
}

func TestWrapSkipsQuietlyAndLogsFailures(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		runs := 0
		job := must(b.Wrap(lock.Config{Name: "job"}, func(context.Context) error { runs++; return errWork }))
		end := a.holds(time.Second)
		job()
		b.logged("")
		is(t, <-end, nil)
		job()
		equal(t, runs, 1)
		b.logged(errWork.Error())
	})
}

func TestLockOutlastsTheTransactionAroundIt(t *testing.T) {
	twoNodes(t, func(t *testing.T, a, b *node) {
		for _, commit := range []bool{true, false} {
			ctx, outcome := weft.WithTransaction(t.Context(), struct{}{})
			is(t, a.Run(ctx, nothing), nil)
			time.Sleep(time.Hour)
			b.tries(lock.ErrBusy)
			is(t, a.Run(ctx, lock.Assert), nil)
			another, _ := weft.WithTransaction(t.Context(), struct{}{})
			is(t, a.Run(another, nothing), lock.ErrBusy)
			is(t, outcome.Settle(commit), nil)
			b.tries(nil)
		}
		a.logged("")
	})
}
