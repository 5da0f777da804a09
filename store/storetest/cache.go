package storetest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/driver"
)

// Cache checks what every store must do for the cache of one App.
func Cache(t *testing.T, store weft.Option) {
	t.Helper()
	cacheSuite(cacheTests).run(t, store, oneNode)
}

// SharedCache checks what a store must do for the caches of several nodes. Each must pass on
// evictions. If it shares entries too, the tests of [Cache] have their calls spread over two nodes.
func SharedCache(t *testing.T, store weft.Option) {
	t.Helper()
	cacheSuite(evictionTests).run(t, store, twoNodes)
	f := newFleet(t, "storetest", store, oneNode)
	caches, err := cache.Of(f.a)
	if f.must(errors.Join(err, f.a.Stop(t.Context()))); caches.IsShared() {
		cacheSuite(cacheTests, sharedCacheTests).run(t, store, twoNodes)
	} else {
		cacheSuite(cacheTests).run(t, store, oneNode)
	}
}

// cacheSuite has each test twice: with a local tier, and without.
func cacheSuite(sets ...map[string]func(*cacheRig)) suite {
	tests := suite{}
	for _, set := range sets {
		for name, test := range set {
			for _, local := range []bool{true, false} {
				tests[fmt.Sprintf("%s/local=%t", name, local)] = func(f *fleet) { test(&cacheRig{f, local}) }
			}
		}
	}
	return tests
}

var cacheTests = map[string]func(*cacheRig){
	"HitEqualsMissAndIsACopy":           hitEqualsMiss,
	"KeysAreKeptApart":                  keysApart,
	"EvictionReachesEveryPartition":     partitionsApart,
	"ClearSparesOtherCachesAndApps":     clearSparesOthers,
	"EntryEndsWithItsTTL":               entryEnds,
	"ConcurrentMissesLoadOnce":          missesLoadOnce,
	"FailuresAreNotKept":                failuresNotKept,
	"NotFoundIsRemembered":              notFoundRemembered,
	"OvertakenLoadIsNotStored":          overtakenLoad,
	"PutReplacesUnlessAnotherOverlaps":  putReplaces,
	"ChangesWaitForTheCommit":           changesWait,
	"BatchLoadsOnlyWhatIsMissing":       batchLoadsMissing,
	"RefreshKeepsItsPartition":          refreshKeepsPartition,
	"ATagEvictsAllThatMentionIt":        tagEvicts,
	"ATagStaysInItsTenant":              tagStaysInTenant,
	"ALoadThatATagOvertakesIsNotStored": tagOvertakes,
	"AStaleValueEndsWithAnEviction":     staleEnds,
	"TypesShareOnlyEvictions":           typesApart,
}

func hitEqualsMiss(r *cacheRig) {
	type row struct {
		Secret      string `json:"-"`
		Big         uint64
		At          time.Time
		None, Empty []byte
		tags        map[string]*int
	}
	build := func() row {
		return row{"\xff省\x00", math.MaxUint64, time.Unix(1e9, 1).UTC(), nil, []byte{}, map[string]*int{"a": new(1)}}
	}
	a, b := pair[row](r, cache.Config{})
	*a.get(r.Context(), "k", build()).tags["a"] = 2
	hit := b.get(r.Context(), "k", row{tags: map[string]*int{"a": new(0)}})
	equalUnlessSlow(r.fleet, "it was a hit", hit.Big != 0, true)
	*hit.tags["a"] = 3
	b.want(r.Context(), "k", row{}, build())
}

func keysApart(r *cacheRig) {
	keys := []string{"", "a", "A", "a:b", "a%3Ab", "{a}", "}", "{}", "a}:stamp", "*", "\xff", "\xfe", "省", "a b\r\n"}
	for _, handler := range []string{"", "json"} {
		a, b := pair[int](r, cache.Config{Name: "c{}" + handler, Type: handler})
		for i, key := range keys {
			a.want(r.Context(), key, i, i)
		}
		for i, key := range keys {
			b.want(r.Context(), key, -1, i)
			b.Evict(r.Context(), key)
			b.want(r.Context(), key, -1, -1)
		}
	}
}

func partitionsApart(r *cacheRig) {
	a, b := pair[string](r, cache.Config{})
	tenants := []string{"", "acme", "zenith"}
	for _, tenant := range tenants {
		a.want(r.as(tenant, ""), "k", "of "+tenant, "of "+tenant)
	}
	for _, tenant := range tenants {
		b.want(r.as(tenant, ""), "k", "loaded", "of "+tenant)
	}
	a.Evict(r.as("acme", ""), "k")
	evicted := time.Now()
	for _, tenant := range tenants {
		b.wantSoon(r.as(tenant, ""), evicted, "k", "new "+tenant)
	}
}

func clearSparesOthers(r *cacheRig) {
	for _, handler := range []string{"", "json"} {
		config := cache.Config{Name: "c*" + handler, Type: handler}
		a, b := pair[int](r, config)
		others := []probe[int]{
			open[int](r, r.stranger().a, config),
			open[int](r, r.b, cache.Config{Name: config.Name + ":more", Type: handler}),
			open[int](r, r.b, cache.Config{Name: "cc" + handler, Type: handler}),
		}
		b.want(r.Context(), "k", 1, 1)
		b.want(r.as("acme", ""), "k", 1, 1)
		for _, other := range others {
			other.want(r.Context(), "k", 2, 2)
		}
		a.Clear(r.Context())
		cleared := time.Now()
		b.wantSoon(r.Context(), cleared, "k", 3)
		b.wantSoon(r.as("acme", ""), cleared, "k", 3)
		for _, other := range others {
			other.want(r.Context(), "k", 3, 2)
		}
	}
}

func entryEnds(r *cacheRig) {
	const ttl = 200 * time.Millisecond
	a, b := pair[int](r, cache.Config{TTL: ttl})
	a.want(r.Context(), "k", 1, 1)
	time.Sleep(ttl / 2)
	b.get(r.Context(), "k", 2) // a copy that is made now must not live longer
	time.Sleep(ttl / 2)
	if b.get(r.Context(), "k", 2) == 1 || a.get(r.Context(), "k", 2) == 1 {
		r.Error("an entry is served after its TTL")
	}
}

func missesLoadOnce(r *cacheRig) {
	a, b := pair[int32](r, cache.Config{})
	var loads atomic.Int32
	together(200, func(i int) {
		got, err := []probe[int32]{a, b}[i%2].Get(r.Context(), "k", func(context.Context, string) (int32, error) {
			time.Sleep(50 * time.Millisecond)
			return loads.Add(1), nil
		})
		if got == 0 || err != nil {
			r.Errorf("got the result of load %d, and error %v", got, err)
		}
	})
	equalUnlessSlow(r.fleet, "loads", loads.Load(), 1)
}

func failuresNotKept(r *cacheRig) {
	a, b := pair[int](r, cache.Config{Missing: time.Minute})
	errDown, began := errors.New("down"), time.Now()
	equal(r.fleet, "the error", a.fail(r.Context(), "k", errDown), errDown)
	func() {
		defer func() { equal(r.fleet, "the panic", recover(), any("broken")) }()
		_, _ = b.Get(r.Context(), "k", func(context.Context, string) (int, error) { panic("broken") })
	}()
	a.want(r.Context(), "k", 1, 1)
	equalUnlessSlow(r.fleet, "a failed load was waited for", time.Since(began) >= driver.LeaseTime, false)
}

func notFoundRemembered(r *cacheRig) {
	errGone, errLoaded := errors.New("gone"), errors.New("loaded again")
	a, b := pair[int](r, cache.Config{Missing: time.Minute, NotFound: errGone})
	for i, original := range []error{
		sql.ErrNoRows, errGone, weft.NotFound, weft.Errorf(weft.NotFound, "no user %d", 7),
		fmt.Errorf("user \xff: %w", errors.Join(errGone, weft.Wrap(weft.NotFound, "no row", sql.ErrNoRows))),
	} {
		key := fmt.Sprint(i)
		equal(r.fleet, "the miss", a.fail(r.Context(), key, original), original)
		hit := b.fail(r.Context(), key, errLoaded)
		equalUnlessSlow(r.fleet, "it was loaded again", errors.Is(hit, errLoaded), false)
		equal(r.fleet, "the hit's text", fmt.Sprint(hit), original.Error())
		equal(r.fleet, "the hit's code", weft.CodeOf(hit), weft.CodeOf(original))
		for _, target := range []error{sql.ErrNoRows, errGone, weft.NotFound} {
			equal(r.fleet, fmt.Sprintf("%q is %q", hit, target), errors.Is(hit, target), errors.Is(original, target))
		}
		b.Evict(r.Context(), key)
		b.want(r.Context(), key, 1, 1)
	}
}

func overtakenLoad(r *cacheRig) {
	for _, handler := range []string{"", "json"} {
		a, b := pair[string](r, cache.Config{Name: "c" + handler, Type: handler})
		for key, overtake := range map[string]func(){
			"evict": func() { b.Evict(r.Context(), "evict") },
			"clear": func() { b.Clear(r.Context()) },
			"put":   func() { b.put(r.Context(), "put", "new") },
		} {
			_, err := a.Get(r.Context(), key, func(context.Context, string) (string, error) { overtake(); return "old", nil })
			r.must(err)
			a.want(r.Context(), key, "new", "new")
			b.want(r.Context(), key, "new", "new")
		}
	}
}

func putReplaces(r *cacheRig) {
	a, b := pair[string](r, cache.Config{})
	a.put(r.Context(), "alone", "put")
	b.want(r.Context(), "alone", "loaded", "put")
	b.want(r.as("acme", ""), "alone", "loaded", "loaded")
	_, err := a.Put(r.Context(), "both", func(context.Context) (string, error) {
		b.put(r.Context(), "both", "second")
		return "first", nil
	})
	r.must(err)
	a.want(r.Context(), "both", "loaded", "loaded")
}

func changesWait(r *cacheRig) {
	a, b := pair[string](r, cache.Config{})
	b.want(r.Context(), "k", "old", "old")
	for _, commit := range []bool{false, true} {
		ctx, outcome := weft.WithTransaction(r.Context(), struct{}{})
		_, err := a.Put(ctx, "k", func(ctx context.Context) (string, error) { weft.NoteWrite(ctx, outcome); return "new", nil })
		r.must(err)
		a.want(ctx, "k", "its own", "its own")
		b.want(r.Context(), "k", "loaded", "old")
		r.must(outcome.Settle(commit))
	}
	b.wantSoon(r.Context(), time.Now(), "k", "new")
}

func batchLoadsMissing(r *cacheRig) {
	a, b := pair[int](r, cache.Config{Missing: time.Minute})
	a.want(r.Context(), "a", 1, 1)
	var asked []string
	for _, c := range []probe[int]{b, a} {
		got, err := c.GetMany(r.Context(), []string{"a", "b", "none", "b"}, func(_ context.Context, keys []string) (map[string]int, error) {
			asked = append(asked, keys...)
			return map[string]int{"b": 2}, nil
		})
		r.must(err)
		equalUnlessSlow(r.fleet, "the keys loaded", asked, []string{"b", "none"})
		equal(r.fleet, "the batch", got, map[string]int{"a": 1, "b": 2})
	}
}

func refreshKeepsPartition(r *cacheRig) {
	a, b := pair[string](r, cache.Config{Refresh: 50 * time.Millisecond})
	ctx := r.as("acme", "")
	a.want(ctx, "k", "old", "old")
	for got, began := "old", time.Now(); got != "of acme"; time.Sleep(10 * time.Millisecond) {
		var err error
		got, err = b.Get(ctx, "k", func(ctx context.Context, _ string) (string, error) { return "of " + weft.Tenant(ctx), nil })
		if r.must(err); time.Since(began) > patience {
			r.Fatalf("the entry is still %q", got)
		}
	}
	b.want(r.Context(), "k", "nobody's", "nobody's")
}

// The two types have one name, as they do in a rolling deploy.
func typesApart(r *cacheRig) {
	type row struct{ ID int }
	old := open[row](r, r.a, cache.Config{})
	old.want(r.Context(), "k", row{1}, row{1})
	oldIsKept := func() { old.want(r.Context(), "k", row{}, row{1}) }
	renewOld := func() { old.wantSoon(r.Context(), time.Now(), "k", row{3}) }
	{
		type row struct{ Age int }
		next := open[row](r, r.b, cache.Config{})
		next.want(r.Context(), "k", row{2}, row{2})
		oldIsKept()
		next.Evict(r.Context(), "k")
		renewOld()
	}
}

var sharedCacheTests = map[string]func(*cacheRig){
	"NewNodeFindsEntries":             newNodeFinds,
	"ErrorOfAnUnknownTypeIsNotShared": foreignErrorStays,
}

func newNodeFinds(r *cacheRig) {
	a := open[int](r, r.a, cache.Config{})
	a.want(r.Context(), "k", 1, 1)
	r.must(r.a.Stop(r.Context()))
	open[int](r, r.node(), cache.Config{}).want(r.Context(), "k", 2, 1)
}

type missingRow struct{ error }

func (missingRow) Unwrap() error { return sql.ErrNoRows }

func foreignErrorStays(r *cacheRig) {
	a, b := pair[int](r, cache.Config{Missing: time.Minute})
	var original error = missingRow{sql.ErrNoRows}
	for _, c := range []probe[int]{a, b, a} {
		equal(r.fleet, "the error", c.fail(r.Context(), "k", original), original)
	}
}
