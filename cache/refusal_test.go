package cache_test

import (
	"context"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/key"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/wefttest"
)

type (
	args struct{ ID int }
	call = weft.Return[args, int]
)

func echo(_ context.Context, a args) (int, error) { return a.ID, nil }

func TestWritesThatFitNoCacheFailInStartAndAtTheCall(t *testing.T) {
	id := key.Value(func(_ context.Context, c call) int { return c.Args.ID })
	for _, c := range []struct {
		name string
		key  key.Template[call]
		want string
	}{
		{"typo", key.New[call](id), "nothing is cached under that name"},
		{"c", key.New[call](key.Text("id:"), id), `match what is: key "{int}"`},
	} {
		app := must(weft.New("test", memstore.Use()))
		body := func(context.Context, args) (int, error) { t.Error("the body ran"); return 0, nil }
		put := must(weave(app, "Put", cache.Put, cache.PutOptions[args, int]{Name: c.name, Key: c.key}, body))
		evict := must(weave(app, "Evict", cache.Evict, cache.EvictOptions[args, int]{Name: c.name, Key: c.key}, body))
		must(cache.New[int, int](app, refreshing))
		wantError(t, second(put(t.Context(), args{})), c.want)
		wantError(t, second(evict(t.Context(), args{})), c.want)
		err := app.Start(t.Context())
		wantError(t, err, "database.Put")
		wantError(t, err, "database.Evict")
	}
}

func TestWeaveRefusesWhatCannotWork(t *testing.T) {
	app := wefttest.New(t)
	config := func(c cache.Config) error { return second(cache.New[int, int](app, c)) }
	type locked struct{ Mu sync.Mutex }
	nothing := func(context.Context, args) (struct{}, error) { return struct{}{}, nil }
	for want, err := range map[string]error{
		"has no result":                second(weave(app, "Send", cache.Aspect, cache.Options[args, struct{}]{TTL: refreshing.TTL}, nothing)),
		"leave missing out":            config(cache.Config{Name: "j", TTL: refreshing.TTL, Missing: refreshing.TTL, Type: "json"}),
		"pass memstore.Use()":          second(fixture.NewWords(must(weft.New("bare")))),
		"the store is nil":             second(weft.New("none", cache.UseStore(nil, driver.Bounds{}))),
		"has a store already":          second(weft.New("twice", memstore.Use(), memstore.Use())),
		"is negative; give a size":     second(weft.New("small", memstore.Use(memstore.CacheBytes(-1)))),
		"name is empty":                config(hour),
		"ttl is 0s":                    config(cache.Config{Name: "c"}),
		"refresh or stale is negative": config(cache.Config{Name: "c", TTL: 1, Missing: -1}),
		"less than ttl":                config(cache.Config{Name: "c", TTL: 1, Refresh: 1}),
		"func() is not data":           second(cache.New[int, []func()](app, refreshing)),
		"field Mu":                     second(cache.New[int, *locked](app, refreshing)),
		"part of a key":                second(cache.New[chan int, int](app, refreshing)),
		"either it or key": second(weave(app, "Evict", cache.Evict,
			cache.EvictOptions[args, int]{Name: "c", All: true, Key: key.Of[call]()}, echo)),
		"exactly one, the ids": second(weave[args, map[int]int](app, "Batch", cache.Batch[args, map[int]int], cache.BatchOptions[args, map[int]int]{TTL: 1}, nil)),
	} {
		wantError(t, err, want)
	}
}

func TestKeyOfDoubledBracesIsRefusedOnAMethodWithParameters(t *testing.T) {
	app, slip := wefttest.New(t), key.New[call](key.Text("{id}"))
	get := func(parts ...key.Part) error {
		return second(weave(app, "Get", cache.Aspect, cache.Options[args, int]{TTL: 1, Key: key.New[args](parts...)}, echo))
	}
	for _, err := range []error{
		get(key.Text("user:{id}")),
		second(weave(app, "Put", cache.Put, cache.PutOptions[args, int]{Name: "c", Key: slip}, echo)),
		second(weave(app, "Evict", cache.Evict, cache.EvictOptions[args, int]{Name: "c", Key: slip}, echo)),
	} {
		wantError(t, err, "doubled braces")
	}
	equal(t, get(key.Text("all")), nil)
	equal(t, get(key.Text("{tag}"), key.Value(func(_ context.Context, a args) int { return a.ID })), nil)
	equal(t, second(weave[struct{}, int](app, "All", cache.Aspect, cache.Options[struct{}, int]{TTL: 1, Key: key.New[struct{}](key.Text("{all}"))}, nil)), nil)
}
