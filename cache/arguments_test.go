package cache_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/key"
	"github.com/weft/weft/wefttest"
)

type (
	paging struct{ Page, Total int }
	query  struct{ Paging *paging }
)

func byPage() key.Template[query] {
	return key.New[query](key.Value(func(_ context.Context, q query) int { return q.Paging.Page }))
}

func TestACallThatChangesItsArgumentsIsNeverServedFromTheCache(t *testing.T) {
	list := must(weave(wefttest.New(t), "List", cache.Aspect, cache.Options[query, string]{TTL: time.Hour, Key: byPage()},
		func(_ context.Context, q query) (string, error) { q.Paging.Total = 42; return "tea", nil }))
	for _, p := range []*paging{{1, 0}, {1, 42}, {1, 0}} { // the second is not changed
		must(list(t.Context(), query{p}))
		equal(t, p.Total, 42)
	}
}

func TestARefreshGetsTheCallersOwnPointer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, loads := &paging{Page: 1}, 0
		list := must(weave(wefttest.New(t), "List", cache.Aspect, cache.Options[query, string]{TTL: time.Hour, Refresh: time.Minute, Key: byPage()},
			func(_ context.Context, q query) (string, error) {
				time.Sleep(time.Second)
				loads++
				return fmt.Sprint(q.Paging == first, q.Paging.Page, loads), nil
			}))
		for _, want := range []string{"true 1 1", "true 1 2", "true 1 2"} {
			first.Page = 1
			equal(t, must(list(t.Context(), query{first})), want)
			first.Page = 2
			time.Sleep(time.Minute * time.Duration(2-loads))
		}
	})
}

func TestARefreshInTheBackgroundGetsTheArgumentsAsTheyWere(t *testing.T) {
	type search struct{ Words []string }
	synctest.Test(t, func(t *testing.T) {
		find := must(weave(wefttest.New(t), "Find", cache.Aspect, cache.Options[search, string]{TTL: time.Hour, Refresh: time.Minute, Key: key.Of[search]()},
			func(_ context.Context, s search) (string, error) { time.Sleep(time.Second); return s.Words[0], nil }))
		words := []string{"tea"}
		must(find(t.Context(), search{words}))
		time.Sleep(time.Minute)
		began := time.Now()
		must(find(t.Context(), search{words}))
		equal(t, time.Since(began), 0)
		words[0] = "coffee"
		time.Sleep(2 * time.Second)
		equal(t, must(find(t.Context(), search{[]string{"tea"}})), "tea")
	})
}

func TestAWriteThatChangesItsKeyEvictsBothKeys(t *testing.T) {
	type moved = weft.Return[query, *paging]
	app, next := wefttest.New(t), counter()
	get := must(weave(app, "Get", cache.Aspect, cache.Options[query, int]{Name: "c", TTL: time.Hour, Key: key.New[query](
		key.Value(func(_ context.Context, q query) int { return q.Paging.Page }),
		key.Value(func(_ context.Context, q query) int { return q.Paging.Total }),
	)}, func(ctx context.Context, _ query) (int, error) { return next(ctx, 0) }))
	move := must(weave(app, "Move", cache.Evict, cache.EvictOptions[query, *paging]{Name: "c", Key: key.New[moved](
		key.Value(func(_ context.Context, m moved) int { return m.Args.Paging.Page }),
		key.Late(key.Value(func(_ context.Context, m moved) int { return m.Result.Total })),
	)}, func(_ context.Context, q query) (*paging, error) { q.Paging.Page++; return &paging{Total: 9}, nil }))
	all := func() (got []int) {
		for page := range 3 {
			got = append(got, must(get(t.Context(), query{&paging{page, 9}})))
		}
		return got
	}
	equal(t, all(), []int{1, 2, 3})
	must(move(t.Context(), query{&paging{Page: 1}}))
	equal(t, all(), []int{1, 4, 5})
}

func TestACallWhoseKeyCannotBeBuiltRunsTheBody(t *testing.T) {
	c := must(cache.New[any, int](wefttest.New(t), cache.Config{Name: "c", TTL: time.Hour}))
	for want := range 2 {
		equal(t, must(c.Get(t.Context(), make(chan int), func(context.Context, any) (int, error) { return want, nil })), want)
	}
}
