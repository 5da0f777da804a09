//go:build unix

package jobs

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/wefttest"
)

func TestAJobOutlivesItsStoresFaultsAndTellsThemFromABusyLock(t *testing.T) {
	onEachStore(t, []string{"rate"}, func(t *testing.T, s store, timing string) {
		app, other := wefttest.NewOn(t, s.use()), wefttest.NewOn(t, s.use())
		must(t, Weave(app, timing, func(context.Context) error { return nil }))
		scheduler, err := schedule.Of(app)
		must(t, err)
		next := func(when string, outcome schedule.Outcome) (found schedule.Run) {
			t.Helper()
			since := time.Now()
			eventually(t, "a run has "+string(outcome)+" "+when, func() bool {
				runs := scheduler.Jobs()[0].Runs
				i := slices.IndexFunc(runs, func(r schedule.Run) bool { return r.Outcome == outcome && r.Began.After(since) })
				if i >= 0 {
					found = runs[i]
				}
				return i >= 0
			})
			return found
		}
		next("at first", schedule.Succeeded)

		s.erase()
		next("after its rows were deleted", schedule.Succeeded)

		locker, err := lock.Of(other)
		must(t, err)
		must(t, locker.Do(t.Context(), lock.Config{Name: "by-rate", Wait: time.Minute}, func(context.Context) error {
			if r := next("while the lock is held elsewhere", schedule.Skipped); r.Err != nil {
				t.Errorf("a skipped run has the error %v", r.Err)
			}
			return nil
		}))
		next("after the lock was released", schedule.Succeeded)

		restore := s.fail()
		eventually(t, "the outage is reported", func() bool { return scheduler.Jobs()[0].Runs[0].Outcome == schedule.Failed })
		if err := scheduler.Jobs()[0].Runs[0].Err; weft.CodeOf(err) != weft.Unavailable || errors.Is(err, lock.ErrBusy) {
			t.Errorf("the outage is reported as %v", err)
		}
		restore()
		next("after the outage", schedule.Succeeded)
	})
}
