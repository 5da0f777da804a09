package retry_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/breaker"
	"github.com/weft/weft/bulkhead"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/datasource"
)

func TestABreakerClosesThoughItsTrialPassesItTwice(t *testing.T) {
	bubble(t, func(r *rig) {
		b, err := breaker.New(r.app, breaker.Config{Name: "hosts", Min: 4, Open: 10 * time.Second})
		r.is(err, nil)
		call := func() error {
			return b.Do(r.ctx, "a", func(ctx context.Context) error { return errOf(r.Call(ctx, "a")) })
		}
		r.fails(errDown)
		for range 4 {
			_ = call()
		}
		r.is(call(), breaker.ErrOpen)
		r.fails(nil)
		time.Sleep(11 * time.Second)
		r.is(call(), nil)
		r.reads("breaker.circuits", "half_open", 0)
	})
}

func TestARefreshInTheBackgroundPassesABulkheadWithKeys(t *testing.T) {
	bubble(t, func(r *rig) {
		c, err := cache.New[string, string](r.app, cache.Config{Name: "c", TTL: time.Hour, Refresh: time.Minute})
		r.is(err, nil)
		state := "old"
		get := func() string {
			got, err := c.Get(r.ctx, "a", func(ctx context.Context, host string) (string, error) {
				return r.Bounded(ctx, host, func(ctx context.Context) (string, error) { return state, ctx.Err() })
			})
			r.is(err, nil)
			synctest.Wait()
			return got
		}
		get()
		state = "new"
		time.Sleep(2 * time.Minute)
		for range 5 {
			get()
		}
		if got := get(); got != "new" {
			t.Errorf("got %q", got)
		}
	})
}

func TestARefreshInTheBackgroundNeedsAPlaceOfItsOwn(t *testing.T) {
	bubble(t, func(r *rig) {
		c, cacheErr := cache.New[int, int](r.app, cache.Config{Name: "c", TTL: time.Hour, Refresh: time.Minute})
		b, err := bulkhead.New(r.app, bulkhead.Config{Name: "b", Max: 1, Wait: time.Minute})
		r.is(errors.Join(err, cacheErr), nil)
		var inside sync.Mutex
		work := func(context.Context) error {
			if !inside.TryLock() {
				t.Error("two calls run at once")
				return nil
			}
			defer inside.Unlock()
			time.Sleep(2 * time.Second)
			return nil
		}
		get := func(ctx context.Context) error {
			return errOf(c.Get(ctx, 1, func(ctx context.Context, _ int) (int, error) {
				time.Sleep(time.Second)
				return 1, b.Do(ctx, "", work)
			}))
		}
		r.is(b.Do(r.ctx, "", get), nil)
		time.Sleep(2 * time.Minute)
		r.is(b.Do(r.ctx, "", get), nil)
		r.is(b.Do(r.ctx, "", work), nil)
		time.Sleep(time.Minute)
	})
}

func TestAPlaceIsKeptUntilTheLastCallInItHasEnded(t *testing.T) {
	bubble(t, func(r *rig) {
		b, err := bulkhead.New(r.app, bulkhead.Config{Name: "b", Max: 1})
		r.is(err, nil)
		done, nothing := make(chan struct{}), func(context.Context) error { return nil }
		var started sync.WaitGroup
		r.is(b.Do(r.ctx, "a", func(ctx context.Context) error {
			started.Go(func() {
				err = b.Do(ctx, "a", func(ctx context.Context) error { <-done; return b.Do(ctx, "a", nothing) })
			})
			synctest.Wait()
			return nil
		}), nil)
		meanwhile := b.Do(r.ctx, "a", nothing)
		close(done)
		started.Wait()
		r.is(meanwhile, bulkhead.ErrFull)
		r.is(errors.Join(err, b.Do(r.ctx, "a", nothing)), nil)
		r.reads("bulkhead.inside", "running", 0)
	})
}

func TestARefusalIsNotRetriedForItsCause(t *testing.T) {
	bubble(t, func(r *rig) {
		r.fails(weft.Wrap(weft.Invalid, "the offer has ended", datasource.ErrConflict))
		r.is(errOf(r.Retried(r.ctx)), weft.Invalid)
		r.made(1)
	})
}

func TestAStaleValueIsNotServedAfterALateRefusal(t *testing.T) {
	for _, refusal := range []error{weft.Forbidden, weft.NotFound} {
		bubble(t, func(r *rig) {
			r.is(errOf(r.Read(r.ctx, "a")), nil)
			time.Sleep(2 * time.Minute)
			ctx, cancel := context.WithCancel(r.ctx)
			r.does(func(context.Context) error { cancel(); return refusal })
			r.is(errOf(r.Read(ctx, "a")), refusal)
			r.fails(errDown)
			r.is(errOf(r.Read(r.ctx, "a")), errDown)
		})
	}
}

func TestAStaleValueIsNotServedAfterANotFoundThatIsNotRemembered(t *testing.T) {
	for _, hangsUp := range []bool{false, true} {
		bubble(t, func(r *rig) {
			c, err := cache.New[int, int](r.app, cache.Config{Name: "c", TTL: time.Minute, Missing: time.Minute, Stale: time.Hour})
			r.is(err, nil)
			answer := func(err error) error {
				return errOf(c.Get(r.ctx, 1, func(context.Context, int) (int, error) { return 1, err }))
			}
			r.is(answer(nil), nil)
			time.Sleep(2 * time.Minute)
			r.fails(errDown)
			ctx, cancel := context.WithCancel(r.ctx)
			defer cancel()
			r.is(errOf(c.Get(ctx, 1, func(ctx context.Context, _ int) (int, error) {
				if hangsUp {
					cancel()
				} else {
					_, _, _ = r.Charge(ctx, 7) // which falls back
				}
				return 0, weft.NotFound
			})), weft.NotFound)
			r.is(answer(errDown), errDown)
		})
	}
}
