package cache_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/vary"
	"github.com/weft/weft/wefttest"
)

func TestPartitionsShareNothingAndOneEvictionReachesAll(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		db.afterRead = slowly(time.Second)
		ctx := t.Context()
		readAll := func() {
			var wg sync.WaitGroup
			for _, ctx := range []context.Context{ctx, tenant(ctx, "a"), tenant(ctx, "b"), weft.WithPartition(tenant(ctx, "a"), "scope", "own")} {
				wg.Go(func() { must(users.Get(ctx, 1)) })
			}
			wg.Wait()
		}
		readAll()
		readAll()
		db.wantReads(t, "1 1 1 1")
		check(users.Rename(tenant(ctx, "a"), 1, "anne"))
		readAll()
		db.wantReads(t, "1 1 1 1")
	})
}

func TestMethodsAndArgumentsNeverShareByAccident(t *testing.T) {
	words, ctx := must(fixture.NewWords(wefttest.New(t))), t.Context()
	equal(t, must(words.Forward(ctx, "a:b", "c")), "a:b c")
	equal(t, must(words.Forward(ctx, "a", "b:c")), "a b:c")
	equal(t, must(words.Backward(ctx, "a", "b:c")), "b:c a")
}

func TestInstancesShareOnlyByName(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"", "", "bob"}, {"eu", "us", "bob"}, {"eu", "", "bob"}, {"eu", "eu", "ann"},
	} {
		app, ctx := wefttest.New(t), t.Context()
		first := must(fixture.NewUsers(app, newDatabase("ann"), weft.WithInstance(c.first)))
		must(first.Get(ctx, 1))
		other := must(fixture.NewUsers(app, newDatabase("bob"), weft.WithInstance(c.second)))
		equal(t, must(other.Get(ctx, 1)).Name, c.want)
		equal(t, must(other.GetMany(ctx, []int{1}))[1].Name, c.want)
		equal(t, must(first.Get(ctx, 1)).Name, "ann")
	}
}

func TestCallersShareMemoryOnlyIfAsked(t *testing.T) {
	type value = map[string][]*int
	for shared, want := range map[bool]int{false: 0, true: 3} {
		c := newCache[value](t, cache.Config{TTL: time.Hour, NoCopy: shared})
		get := func() *int {
			return must(c.Get(t.Context(), 1, func(context.Context, int) (value, error) { return value{"n": {new(0)}}, nil }))["n"][0]
		}
		*get()++
		*get()++
		*must(c.GetMany(t.Context(), []int{1}, nil))[1]["n"][0]++
		equal(t, *get(), want)
	}
}

func as(ctx context.Context, name string) context.Context {
	return weft.WithCaller(ctx, weft.Caller{User: name})
}

// whoAsks is a slow inner call whose result depends on the user, and says so.
func whoAsks(determined bool, loads *atomic.Int32) func(context.Context, int) (string, error) {
	d := vary.Dimension{Name: "user"}
	if determined {
		d.Of = func(ctx context.Context) (string, error) { return weft.CallerFrom(ctx).User, nil }
	}
	return func(ctx context.Context, _ int) (string, error) {
		loads.Add(1)
		time.Sleep(time.Second)
		name := weft.CallerFrom(vary.Ignore(ctx)).User
		vary.On(ctx, d, name)
		return name, nil
	}
}

func TestResultsThatDependOnADimensionAreKeptApart(t *testing.T) {
	for determined, wantLoads := range map[bool]int32{true: 3, false: 12} {
		synctest.Test(t, func(t *testing.T) {
			var loads atomic.Int32
			c, load := newCache[string](t, hour), whoAsks(determined, &loads)
			for range 2 {
				var wg sync.WaitGroup
				for name := range strings.FieldsSeq("a b c a b c") {
					wg.Go(func() { equal(t, must(c.Get(as(t.Context(), name), 1, load)), name) })
				}
				wg.Wait()
			}
			equal(t, loads.Load(), wantLoads)
		})
	}
}

func TestInnerHitPassesItsDimensionOutwards(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inner, outer, load := newCache[string](t, hour), newCache[string](t, hour), whoAsks(true, new(atomic.Int32))
		viaInner := func(ctx context.Context, id int) (string, error) { return inner.Get(ctx, id, load) }
		for _, name := range []string{"a", "b"} {
			ctx := as(t.Context(), name)
			must(viaInner(ctx, 1))
			equal(t, must(outer.Get(ctx, 1, viaInner)), name)
		}
	})
}

func TestPutThatDependsOnADimensionOnlyEvicts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, load := newCache[string](t, hour), whoAsks(true, new(atomic.Int32))
		must(c.Put(as(t.Context(), "a"), 1, func(ctx context.Context) (string, error) { return load(ctx, 1) }))
		equal(t, must(c.Get(as(t.Context(), "b"), 1, load)), "b")
	})
}
