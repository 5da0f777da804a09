package async_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
)

func TestStopDrainsTheBacklogAndWhatItSubmits(t *testing.T) {
	inWorld(t, func(w *world) {
		futures := w.fill(5)
		var child, repeat, stranger future
		w.Later(w.ctx, 6*time.Second, func(ctx context.Context) (int, error) { // after the backlog
			child, repeat, stranger = w.Run(ctx, value(1)), w.Later(ctx, time.Second, w.never), w.Run(w.ctx, w.never)
			return 0, nil
		})
		soon, far := w.Later(w.ctx, 7*time.Second, value(2)), w.Later(w.ctx, time.Hour, w.never)
		w.takes(7*time.Second, func() { w.is(w.app.Stop(w.ctx), async.ErrDropped) })
		w.reported(weft.ErrStopped, weft.ErrStopped, weft.ErrStopped)
		for i, f := range futures {
			w.gives(f, i)
		}
		w.gives(child, 1)
		w.gives(soon, 2)
		for _, f := range []future{repeat, stranger, far, w.Run(w.ctx, w.never)} {
			w.fails(f, weft.ErrStopped)
		}
	}, pool(1, 0, async.Block))
}

func TestStopThatRunsOutOfTimeResolvesAndReportsEveryTask(t *testing.T) {
	for _, option := range []weft.Option{pool(1, 1, async.Block), oneAtATime} {
		inWorld(t, func(w *world) {
			ctx, outcome := weft.WithTransaction(w.ctx, struct{}{})
			running, uncommitted := w.Run(w.ctx, after(time.Hour, w.never)), w.Run(ctx, w.never)
			due := w.Later(w.ctx, time.Second, w.never)
			submitted := make(chan future, 3)
			for range cap(submitted) {
				go func() { submitted <- w.Run(w.ctx, w.never) }()
			}
			synctest.Wait()
			var err error
			w.takes(9500*time.Millisecond, func() { err = w.app.Stop(w.within(10 * time.Second)) })
			w.is(err, context.DeadlineExceeded)
			equal(w, strings.Contains(err.Error(), "cut short: 6"), true)
			w.reported(weft.ErrStopped, weft.ErrStopped, weft.ErrStopped, weft.ErrStopped, weft.ErrStopped, context.Canceled)
			w.is(outcome.Settle(true), nil)
			w.fails(running, context.Canceled)
			for _, f := range []future{uncommitted, due, <-submitted, <-submitted, <-submitted} {
				w.fails(f, weft.ErrStopped)
			}
		}, option)
	}
}

func TestStopGivesUpOnATaskThatIgnoresItsContext(t *testing.T) {
	inWorld(t, func(w *world) {
		f := w.Run(w.ctx, func(context.Context) (int, error) { time.Sleep(time.Hour); return 1, errBody })
		var err error
		w.takes(time.Second, func() { err = w.app.Stop(w.within(time.Second)) })
		equal(w, strings.Contains(fmt.Sprint(err), "still running: 1"), true)
		equal(w, resolved(f), true)
		time.Sleep(2 * time.Hour)
		got, err := f.Wait(w.ctx)
		w.is(err, weft.ErrStopped)
		equal(w, got, 0)
		w.reported(weft.ErrStopped)
	})
}

func TestTasksDrainBeforeWhatWasSetUpAfterThemStops(t *testing.T) {
	inWorld(t, func(w *world) {
		f := w.fill(1)[0]
		drained := false
		w.is(w.app.AddHook(w.ctx, weft.Hook{Stop: func(context.Context) error { drained = resolved(f); return nil }}), nil)
		w.is(w.app.Start(w.ctx), nil)
		w.is(w.app.Stop(w.ctx), nil)
		equal(w, drained, true)
	})
}

func TestServerThatStopsWithTheAppCanStillSubmit(t *testing.T) {
	inWorld(t, func(w *world) {
		var f future
		w.is(w.app.AddHook(w.ctx, weft.Hook{Stop: func(context.Context) error { f = w.fill(1)[0]; return nil }}), nil)
		w.is(w.app.Start(w.ctx), nil)
		w.is(w.app.Stop(w.ctx), nil)
		_, err := f.Wait(w.ctx)
		w.is(err, nil)
	})
}

func TestNoGoroutineOutlivesStop(t *testing.T) {
	inWorld(t, func(w *world) {
		w.fill(100)
		w.Later(w.ctx, time.Hour, w.never)
		w.Run(w.ctx, after(time.Second, fail))
		w.is(w.app.Stop(w.ctx), async.ErrDropped)
		synctest.Wait()
		stacks := make([]byte, 1<<20)
		if got := string(stacks[:runtime.Stack(stacks, true)]); strings.Contains(got, "weft/async.") {
			w.Error(got)
		}
	})
}

func TestStopRunsTheTasksOfAWriteThatIsStillCommitting(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx, outcome := weft.WithTransaction(w.ctx, struct{}{})
		first := w.Run(ctx, value(1))
		var second future
		time.AfterFunc(20*time.Second, func() { // when only tasks may submit
			second = w.Run(ctx, value(2))
			w.is(outcome.Settle(true), nil)
		})
		w.is(w.app.Stop(w.ctx), nil)
		w.gives(first, 1)
		w.gives(second, 2)
	})
}
