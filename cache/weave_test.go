package cache_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/key"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/wefttest"
)

func TestAValueWovenForEachRequestHitsIfNamedAndIsReportedIfNot(t *testing.T) {
	for name, c := range map[string]struct{ loads, warnings int }{"": {100, 1}, "main": {1, 0}} {
		var log strings.Builder
		app, db := must(weft.New("test", memstore.Use(), weft.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))), newDatabase("ann")
		db.afterRead = func(ctx context.Context, _ ...int) error { weft.CallerFrom(ctx); return nil }
		for range 100 {
			must(must(fixture.NewUsers(app, db, weft.WithInstance(name))).Get(t.Context(), 1))
		}
		check(app.Stop(t.Context()))
		equal(t, len(db.reads), c.loads)
		equal(t, strings.Count(log.String(), "weft.WithInstance"), c.warnings)
	}
}

func TestAFailedWeaveLeavesNeitherAReaderNorACheck(t *testing.T) {
	app := must(weft.New("test", memstore.Use()))
	_, err := weave(app, "Get", func(m *weft.Site, o cache.Options[args, int]) error {
		check(cache.Aspect(m, o))
		check(cache.Evict(m, cache.EvictOptions[args, int]{Name: "typo", All: true}))
		return errDown
	}, cache.Options[args, int]{Name: "c", TTL: time.Hour}, echo)
	wantError(t, err, "is down")
	check(app.Start(t.Context()))
	wantError(t, must(cache.Of(app)).Clear(t.Context(), "c"), "nothing is cached")
	check(app.Stop(t.Context()))
}

func TestTwoSharedMethodsWithOneKeyAreRefused(t *testing.T) {
	app, o := wefttest.New(t), cache.Options[args, int]{Name: "c", TTL: time.Hour, Shared: true, Key: key.Of[args]()}
	must(weave(app, "Price", cache.Aspect, o, echo))
	wantError(t, second(weave(app, "Stock", cache.Aspect, o, echo)), "would serve each other's results")
}

func TestSharedReadersKeepToTheirOwnLifetimes(t *testing.T) {
	app := wefttest.New(t)
	open := func(ttl, missing time.Duration) *cache.Cache[int, int] {
		return must(cache.New[int, int](app, cache.Config{Name: "c", TTL: ttl, Missing: missing, Shared: true}))
	}
	long := open(time.Hour, time.Hour)
	must(long.Get(t.Context(), 1, func(context.Context, int) (int, error) { return 9, nil }))
	wantError(t, second(long.Get(t.Context(), 2, func(context.Context, int) (int, error) { return 0, weft.NotFound })), "not_found")
	equal(t, must(open(time.Hour, time.Second).Get(t.Context(), 1, counter())), 9)
	equal(t, must(open(time.Hour, time.Second).Get(t.Context(), 2, counter())), 1)
	equal(t, must(open(time.Second, time.Hour).Get(t.Context(), 1, counter())), 1)
}
