package cache_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/cache"
	"github.com/weft/weft/key"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/wefttest"
)

func TestABackgroundRefreshDoesNotHoldItsCallersLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := wefttest.New(t)
		locker, config := must(lock.Of(app)), lock.Config{Name: "books", Wait: time.Minute}
		c := must(cache.New[int, int](app, cache.Config{Name: "c", TTL: time.Hour, Refresh: time.Minute}))
		var balance atomic.Int64 // is 100 whenever the lock is free
		balance.Store(100)
		load := func(ctx context.Context, _ int) (n int, err error) {
			time.Sleep(time.Millisecond)
			err = locker.Do(ctx, config, func(context.Context) error { n = int(balance.Load()); return nil })
			return n, err
		}
		must(c.Get(t.Context(), 1, load))
		time.Sleep(time.Minute)
		check(locker.Do(t.Context(), config, func(ctx context.Context) error {
			must(c.Get(ctx, 1, load))
			balance.Add(-30)
			time.Sleep(time.Second)
			balance.Add(30)
			return nil
		}))
		time.Sleep(time.Second)
		equal(t, must(c.Get(t.Context(), 1, load)), 100)
	})
}

// Were the tally read while another goroutine writes to it, the process would end with
// "concurrent map iteration and map write". This write falls between two such reads.
func TestAMissDoesNotReadAnArgumentThatItsOwnersLockGuards(t *testing.T) {
	type (
		owner struct{ mu sync.Mutex }
		tally struct {
			owner  *owner
			counts map[string]int // guarded by owner.mu
		}
		args struct {
			ID    int
			Tally *tally
		}
	)
	shared, next := &tally{new(owner), map[string]int{}}, counter()
	byID := key.New[args](key.Value(func(_ context.Context, a args) int { return a.ID }))
	get := must(weave(wefttest.New(t), "Get", cache.Aspect, cache.Options[args, int]{TTL: time.Hour, Key: byID},
		func(ctx context.Context, a args) (int, error) {
			var other sync.WaitGroup
			other.Go(func() {
				shared.owner.mu.Lock()
				defer shared.owner.mu.Unlock()
				shared.counts["another request"]++
			})
			other.Wait()
			return next(ctx, a.ID)
		}))
	must(get(t.Context(), args{1, shared}))
	equal(t, must(get(t.Context(), args{1, shared})), 1)
}
