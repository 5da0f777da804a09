package cache_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/cache"
	"github.com/weft/weft/wefttest"
)

func TestAnOldValueIsServedWhenTheSourceHangsPastTheCallersDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := must(cache.New[int, string](wefttest.New(t), cache.Config{Name: "a", TTL: time.Minute, Stale: time.Hour}))
		must(c.Get(t.Context(), 1, func(context.Context, int) (string, error) { return "old", nil }))
		time.Sleep(2 * time.Minute)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		equal(t, must(c.Get(ctx, 1, func(ctx context.Context, _ int) (string, error) {
			<-ctx.Done()
			return "", ctx.Err()
		})), "old")
	})
}
