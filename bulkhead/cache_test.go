package bulkhead_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/bulkhead"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/wefttest"
)

func TestACallWithAPlaceDoesNotWaitForALoadThatNeedsIt(t *testing.T) {
	for name, loadAsks := range map[string]time.Duration{"the load waits already": 0, "the load begins to wait later": 300 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				app := wefttest.New(t)
				b, err := bulkhead.New(app, bulkhead.Config{Name: "provider", Max: 1, Wait: time.Second})
				prices, cacheErr := cache.New[string, int](app, cache.Config{Name: "prices", TTL: time.Minute})
				if err = errors.Join(err, cacheErr); err != nil {
					t.Fatal(err)
				}
				ask := func(ctx context.Context) error {
					_, err := prices.Get(ctx, "tea", func(ctx context.Context, _ string) (int, error) {
						time.Sleep(loadAsks)
						return 250, b.Do(ctx, "", func(context.Context) error { return nil })
					})
					return err
				}
				outside := make(chan error)
				time.AfterFunc(100*time.Millisecond, func() { outside <- ask(t.Context()) })
				inside := b.Do(t.Context(), "", func(ctx context.Context) error {
					time.Sleep(200 * time.Millisecond)
					return ask(ctx)
				})
				if outside := <-outside; inside != nil || outside != nil {
					t.Errorf("the call with the place got %v, and the other %v; want both to succeed", inside, outside)
				}
			})
		})
	}
}

func TestACallWithAPlaceDoesNotWaitForALoadThatWaitsForOneThatNeedsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := wefttest.New(t)
		b, err := bulkhead.New(app, bulkhead.Config{Name: "provider", Max: 1, Wait: time.Second})
		prices, pricesErr := cache.New[string, int](app, cache.Config{Name: "prices", TTL: time.Minute})
		quotes, quotesErr := cache.New[string, int](app, cache.Config{Name: "quotes", TTL: time.Minute})
		if err = errors.Join(err, pricesErr, quotesErr); err != nil {
			t.Fatal(err)
		}
		price := func(ctx context.Context, key string) (int, error) {
			return prices.Get(ctx, key, func(ctx context.Context, _ string) (int, error) {
				return 250, b.Do(ctx, "", func(context.Context) error { return nil })
			})
		}
		outside := make(chan error)
		time.AfterFunc(10*time.Millisecond, func() { _, err := price(t.Context(), "tea"); outside <- err })
		time.AfterFunc(20*time.Millisecond, func() { _, err := quotes.Get(t.Context(), "tea", price); outside <- err })
		inside := b.Do(t.Context(), "", func(ctx context.Context) error {
			time.Sleep(30 * time.Millisecond)
			_, err := quotes.Get(ctx, "tea", price)
			return err
		})
		if others := errors.Join(<-outside, <-outside); inside != nil || others != nil {
			t.Errorf("the call with the place got %v, and the others %v; want all to succeed", inside, others)
		}
	})
}
