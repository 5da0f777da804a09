package cache_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/wefttest"
)

func TestEntriesExpireApartAndWithinTheTTL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys = 200
		c, load := newCache[int](t, cache.Config{TTL: 200 * time.Millisecond}), counter()
		originalsAfter := func(d time.Duration) (n int) {
			time.Sleep(d)
			for id := range keys {
				if must(c.Get(t.Context(), id, load)) <= keys {
					n++
				}
			}
			return n
		}
		originalsAfter(0)
		equal(t, originalsAfter(179*time.Millisecond), keys)
		if n := originalsAfter(11 * time.Millisecond); n == 0 || n == keys {
			t.Errorf("%d of %d entries are left halfway through the jitter", n, keys)
		}
		equal(t, originalsAfter(10*time.Millisecond), 0)
	})
}

func TestNotFoundIsRememberedForMissing(t *testing.T) {
	own, gorms := errors.New("no such user"), errors.New("record not found")
	for _, c := range []struct {
		err     error
		missing time.Duration
		loads   int
	}{
		{weft.Errorf(weft.NotFound, "no user"), time.Minute, 2},
		{fmt.Errorf("scan: %w", sql.ErrNoRows), time.Minute, 2},
		{own, time.Minute, 2},
		{gorms, time.Minute, 2},
		{errors.Join(fmt.Errorf("user 1: %w", gorms)), time.Minute, 2},
		{errors.New("lookup db: DNS record not found"), time.Minute, 3},
		{nil, time.Minute, 2},
		{errDown, time.Minute, 3},
		{own, 0, 3},
		{nil, 0, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			users, loads := newCache[*user](t, cache.Config{TTL: time.Hour, Missing: c.missing, NotFound: own}), 0
			for range 3 {
				got, err := users.Get(t.Context(), 1, func(context.Context, int) (*user, error) { loads++; return nil, c.err })
				equal(t, got, nil)
				equal(t, err, c.err)
				time.Sleep(30 * time.Second)
			}
			equal(t, loads, c.loads)
		})
	}
}

var refreshing = cache.Config{Name: "c", TTL: 10 * time.Minute, Refresh: time.Minute}

func TestRefreshRunsOnceInTheEntrysPartition(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, next := newCache[string](t, refreshing), counter()
		get := func() string {
			ctx, cancel := context.WithCancel(weft.WithPartition(tenant(t.Context(), "a"), "db", "eu"))
			defer cancel()
			return must(c.Get(ctx, 1, func(ctx context.Context, id int) (string, error) {
				time.Sleep(time.Second)
				return fmt.Sprint(weft.Partition(ctx), " ", must(next(ctx, id))), ctx.Err()
			}))
		}
		get()
		time.Sleep(time.Minute)
		for range 3 {
			equal(t, get(), "db=eu&tenant=a 1")
		}
		time.Sleep(2 * time.Second)
		equal(t, get(), "db=eu&tenant=a 2")
	})
}

func TestBatchRefreshesWhatIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, db := newCache[user](t, refreshing), newDatabase("ann", "bob", "cy")
		for _, ids := range [][]int{{1, 2}, {3}, {1, 2, 3}} {
			must(c.GetMany(t.Context(), ids, db.ReadMany))
			time.Sleep(40 * time.Second)
		}
		db.wantReads(t, "[1 2] [3] [1 2]")
	})
}

func TestFailingRefreshIsRetriedWhileTheEntryLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, db := newCache[user](t, refreshing), newDatabase("ann")
		must(c.Get(t.Context(), 1, db.Read))
		db.afterRead = func(context.Context, ...int) error { return errDown }
		for range 5 {
			time.Sleep(time.Minute)
			equal(t, must(c.Get(t.Context(), 1, db.Read)).Name, "ann")
		}
		time.Sleep(5 * time.Minute)
		db.wantReads(t, "1 1 1")
		equal(t, second(c.Get(t.Context(), 1, db.Read)), errDown)
	})
}

func TestStopCancelsRefreshes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, db := wefttest.New(t), newDatabase("ann")
		c := must(cache.New[int, user](app, refreshing))
		must(c.Get(t.Context(), 1, db.Read))
		var ended error
		db.afterRead = func(ctx context.Context, _ ...int) error { <-ctx.Done(); ended = ctx.Err(); return ended }
		time.Sleep(time.Minute)
		must(c.Get(t.Context(), 1, db.Read))
		synctest.Wait()
		check(app.Stop(t.Context()))
		equal(t, ended, context.Canceled)
	})
}
