package cache_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestOneWaitingCallerLoadsWhenTheFirstLeaves(t *testing.T) {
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
		db.wantReads(t, "1 1")
	})
}

func TestWaitingCallersShareOnlyAFault(t *testing.T) {
	for name, c := range map[string]struct {
		fail          func() error
		first, others string
		reads         string
	}{
		"a fault":   {func() error { return errDown }, "is down", "is down", "1"},
		"a refusal": {func() error { return weft.RateLimited }, "rate_limited", "<nil>", "1 1"},
		"a panic":   {func() error { panic("oops") }, "panic: oops", "<nil>", "1 1"},
		"an exit":   {func() error { runtime.Goexit(); return nil }, "exited", "<nil>", "1 1"},
	} {
		t.Run(name, func(t *testing.T) {
			withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
				var loads atomic.Int32
				db.afterRead = func(context.Context, ...int) error {
					if time.Sleep(time.Second); loads.Add(1) == 1 {
						return c.fail()
					}
					return nil
				}
				var wg sync.WaitGroup
				call := func(want string) {
					wg.Go(func() {
						weft.Protect(func() error { return second(users.Get(t.Context(), 1)) }, func(err error) {
							wantError(t, fmt.Errorf("%v", err), want) //nolint:errorlint // it may be nil
						})
					})
				}
				call(c.first)
				synctest.Wait()
				for range 10 {
					call(c.others)
				}
				wg.Wait()
				db.wantReads(t, c.reads)
			})
		})
	}
}

func TestAFaultThatDependsOnTheCallerReachesNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache[int](t, hour)
		var wg sync.WaitGroup
		for _, name := range []string{"ann", "bob", "cy"} {
			wg.Go(func() {
				wantError(t, second(c.Get(as(t.Context(), name), 1, func(ctx context.Context, _ int) (int, error) {
					time.Sleep(time.Second)
					return 0, errors.New("no mailbox for " + weft.CallerFrom(ctx).User)
				})), name)
			})
		}
		wg.Wait()
	})
}

func TestABatchDoesNotFailForAnotherCallersID(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		db.afterReadMany = func(_ context.Context, ids ...int) error {
			if time.Sleep(time.Second); slices.Contains(ids, 2) {
				return errDown
			}
			return nil
		}
		go func() { equal(t, second(users.GetMany(t.Context(), []int{1, 2})), errDown) }()
		synctest.Wait()
		equal(t, must(users.GetMany(t.Context(), []int{1}))[1].Name, "ann")
	})
}

func TestAMissHasTheCallersDeadlineAndACutResultIsNotStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache[string](t, hour)
		load := func(ctx context.Context, _ int) (string, error) {
			select {
			case <-ctx.Done():
				return "cut short", nil
			case <-time.After(time.Second):
				return "whole", nil
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		equal(t, must(c.Get(ctx, 1, load)), "cut short")
		equal(t, must(c.Get(t.Context(), 1, load)), "whole")
	})
}

// The first load needs a semaphore that one of the waiting callers holds.
func TestWaitingForALoadNeverDeadlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, semaphore := newCache[int](t, hour), make(chan struct{}, 1)
		seven := func(context.Context, int) (int, error) { return 7, nil }
		needsIt := func(ctx context.Context, id int) (int, error) {
			semaphore <- struct{}{}
			defer func() { <-semaphore }()
			return seven(ctx, id)
		}
		semaphore <- struct{}{}
		var wg sync.WaitGroup
		for range 100 {
			wg.Go(func() { equal(t, must(c.Get(t.Context(), 1, needsIt)), 7) })
		}
		synctest.Wait()
		equal(t, must(c.Get(t.Context(), 1, seven)), 7)
		<-semaphore
		wg.Wait()
	})
}

func TestASlowLoadCausesNoStampede(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		db.afterRead = slowly(12 * time.Second)
		var wg sync.WaitGroup
		for range 1000 {
			wg.Go(func() { must(users.Get(t.Context(), 1)) })
		}
		wg.Wait()
		db.wantReads(t, "1 1 1 1") // one more after five seconds, and two after ten
	})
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
		c, next := newCache[int](t, hour), counter()
		go func() {
			_, _ = c.Get(t.Context(), 1, func(ctx context.Context, _ int) (int, error) { <-ctx.Done(); return 0, ctx.Err() })
		}()
		synctest.Wait()
		began := time.Now()
		for range 2 {
			equal(t, must(c.Get(t.Context(), 1, next)), 1)
		}
		equal(t, time.Since(began), 5*time.Second)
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
func TestLoadsOutliveStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, db := wefttest.New(t), newDatabase("ann", "bob")
		users := must(fixture.NewUsers(app, db))
		db.afterRead = slowly(time.Second)
		var wg sync.WaitGroup
		wg.Go(func() { equal(t, must(users.Get(t.Context(), 1)).Name, "ann") })
		synctest.Wait()
		check(app.Stop(t.Context()))
		equal(t, must(users.Get(t.Context(), 2)).Name, "bob")
		wg.Wait()
	})
}

func TestAPanicInATaskOfTheBodyIsNotShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := must(cache.New[int, int](wefttest.New(t), cache.Config{Name: "c", TTL: time.Hour}))
		go func() {
			_, _ = c.Get(t.Context(), 1, func(context.Context, int) (int, error) {
				time.Sleep(time.Second)
				return 0, &weft.PanicError{Value: "in a task"}
			})
		}()
		synctest.Wait()
		got, err := c.Get(t.Context(), 1, counter())
		equal(t, err, nil)
		equal(t, got, 1)
	})
}
