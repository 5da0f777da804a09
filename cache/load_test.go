package cache_test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestConcurrentMissesLoadOnceThoughTheFirstCallerLeaves(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		db.afterRead = func(ctx context.Context, _ ...int) error { time.Sleep(time.Second); return ctx.Err() }
		first, cancel := context.WithCancel(t.Context())
		var wg sync.WaitGroup
		wg.Go(func() { equal(t, second(users.Get(first, 1)), context.Canceled) })
		synctest.Wait()
		for range 1000 {
			wg.Go(func() { equal(t, must(users.Get(t.Context(), 1)).Name, "ann") })
		}
		synctest.Wait()
		cancel()
		wg.Wait()
		db.wantReads(t, "1")
	})
}

func TestFailedLoadReachesAllAndIsNotCached(t *testing.T) {
	for want, fail := range map[string]func(){"is down": func() {}, "panic: oops": func() { panic("oops") }, "exited": runtime.Goexit} {
		withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
			db.afterRead = func(context.Context, ...int) error { time.Sleep(time.Second); fail(); return errDown }
			ctx := tenant(t.Context(), "a")
			var wg sync.WaitGroup
			for range 10 {
				wg.Go(func() { wantError(t, second(users.Get(ctx, 1)), want) })
			}
			wg.Wait()
			db.afterRead = slowly(0)
			must(users.Get(ctx, 1))
			db.wantReads(t, "1 1")
		})
	}
}

func TestOvertakenLoadIsNeitherJoinedNorStored(t *testing.T) {
	for _, overtake := range []func(context.Context, *fixture.Users) error{
		func(ctx context.Context, u *fixture.Users) error { return u.Forget(tenant(ctx, "other"), []int{1}) },
		func(ctx context.Context, u *fixture.Users) error { return u.ForgetAll(ctx) },
		func(ctx context.Context, u *fixture.Users) error {
			return second(u.Save(ctx, user{ID: 1, Name: "new"}))
		},
	} {
		withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
			ctx := t.Context()
			db.afterReadMany = slowly(time.Minute)
			go func() { must(users.GetMany(ctx, []int{1})) }()
			synctest.Wait()
			check(db.Write(ctx, user{ID: 1, Name: "new"}))
			check(overtake(ctx, users))
			for range 2 {
				equal(t, must(users.Get(ctx, 1)).Name, "new")
				time.Sleep(2 * time.Minute)
			}
		})
	}
}

func TestHungLoadDoesNotHoldItsKeyForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache[int](t, hour)
		var loads, served atomic.Int32
		load := func(ctx context.Context, _ int) (int, error) {
			if loads.Add(1) == 1 {
				<-ctx.Done()
			}
			return 7, ctx.Err()
		}
		var wg sync.WaitGroup
		for range 10 { // each comes before the last has given up
			wg.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
				defer cancel()
				if second(c.Get(ctx, 1, load)) == nil {
					served.Add(1)
				}
			})
			time.Sleep(time.Second)
		}
		wg.Wait()
		equal(t, served.Load(), 5)
		equal(t, loads.Load(), 2)
	})
}

func TestWhenAndUnlessKeepResultsOut(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		db.rows[0], db.rows[2] = user{}, user{Draft: true}
		for _, id := range []int{0, 0, 1, 1, 2, 2} {
			must(users.Get(t.Context(), id))
		}
		db.wantReads(t, "0 0 1 2 2")
	})
}

// The bubble of synctest does not end while a goroutine is left.
func TestStopWaitsForLoadsAndLeavesNoGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, db, began := wefttest.New(t), newDatabase("ann", "bob"), time.Now()
		users := must(fixture.NewUsers(app, db))
		db.afterRead = slowly(time.Second)
		go func() { must(users.Get(t.Context(), 1)) }()
		synctest.Wait()
		check(app.Stop(t.Context()))
		equal(t, time.Since(began), time.Second)
		equal(t, must(users.Get(t.Context(), 2)).Name, "bob")
	})
}
