package released

import (
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/store/sqlstore"
)

// eachLockStore runs a test on a started App, for each store that can take over the old locks and
// marks. On SQLite, sqlstore.Use is not one: it keeps them in a file of its own.
func eachLockStore(t *testing.T, test func(*testing.T, *weft.App, *Chores)) {
	t.Parallel()
	on := func(name string, store func(*testing.T) weft.Option) {
		t.Run(name, func(t *testing.T) {
			app := must(weft.New("shop", store(t)))
			chores := must(NewChores(app))
			start(t, app)
			test(t, app, chores)
		})
	}
	on("redis", restoreRedis)
	for _, kind := range servers.Kinds() {
		on(string(kind)+"-Locks", func(t *testing.T) weft.Option { return sqlstore.Locks(configOf(restoreSQL(t, kind))) })
		if kind != servers.SQLite {
			on(string(kind)+"-Use", func(t *testing.T) weft.Option { return sqlstore.Use(configOf(restoreSQL(t, kind))) })
		}
	}
}

func TestHeldLocksAreStillBusy(t *testing.T) {
	eachLockStore(t, func(t *testing.T, app *weft.App, c *Chores) {
		is(t, c.Settle(Ann, 1, func() {}), lock.ErrBusy)
		is(t, c.Rebuild(Ann, func() {}), lock.ErrBusy)
		is(t, c.Mail(Ann), lock.ErrBusy)        // by atleast
		is(t, c.Settle(Ann, 2, func() {}), nil) // it was released

		holder := must(must(lock.Of(app)).Holder(Ann, "订单-1"))
		if holder == nil || holder.Host == "" || len(holder.Token) != 32 {
			t.Fatalf("the holder is %+v", holder)
		}
	})
}

func TestClaimedTicksDoNotRunAgain(t *testing.T) {
	eachLockStore(t, func(t *testing.T, app *weft.App, c *Chores) {
		scheduler := must(schedule.Of(app))
		// Without its marks, each of these would run at once, and plan its next tick a day from now.
		for _, job := range []string{"github.com/weft/weft/integration/released.Chores.Report", "清理"} {
			next := func() time.Time { return must(scheduler.Job(Ann, job)).Next }
			eventually(t, job+" has planned its next tick", func() bool { return time.Until(next()) > time.Hour })
			if got, want := next(), stopped.Add(24*time.Hour); got.Sub(want).Abs() > 30*time.Second { // the writer took some seconds
				t.Errorf("%s is next at %v, want about %v", job, got, want)
			}
		}
		equal(t, "runs", c.Daily.Load(), 0)
	})
}

func TestPausedJobWaitsForResume(t *testing.T) {
	eachLockStore(t, func(t *testing.T, app *weft.App, c *Chores) {
		scheduler := must(schedule.Of(app))
		status := func() schedule.Status { return must(scheduler.Job(Ann, "poll")) }
		for range 3 {
			last := status().Next
			eventually(t, "a tick has passed", func() bool { return status().Next.After(last) })
		}
		equal(t, "paused", status().Paused, true)
		equal(t, "runs", c.Polls.Load(), 0)

		is(t, scheduler.Resume(Ann, "poll"), nil)
		eventually(t, "the job runs", func() bool { return c.Polls.Load() > 0 })
	})
}
