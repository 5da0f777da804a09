package cache_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/key"
	"github.com/weft/weft/wefttest"
)

type oneID struct{ ID int }

func idKey() key.Template[oneID] {
	return key.New[oneID](key.Value(func(_ context.Context, a oneID) int { return a.ID }))
}

func writtenIDKey[R any]() key.Template[weft.Return[oneID, R]] {
	return key.New[weft.Return[oneID, R]](key.Value(func(_ context.Context, r weft.Return[oneID, R]) int { return r.Args.ID }))
}

// A pooledContext is reused for the next request, as gin's and fasthttp's are.
type pooledContext struct {
	context.Context
	request atomic.Pointer[context.Context]
}

func (c *pooledContext) Value(k any) any { return (*c.request.Load()).Value(k) }

func TestARefreshKeepsItsTenantWhenTheRequestsContextIsRecycled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache[string](t, cache.Config{TTL: time.Hour, Refresh: time.Minute})
		load := func(ctx context.Context, _ int) (string, error) {
			time.Sleep(time.Millisecond)
			return "the prices of " + weft.Tenant(ctx), nil
		}
		acme, globex := tenant(context.Background(), "acme"), tenant(context.Background(), "globex")
		must(c.Get(acme, 1, load))
		time.Sleep(time.Minute)

		pooled := &pooledContext{Context: context.Background()}
		pooled.request.Store(&acme)
		must(c.Get(pooled, 1, load))
		synctest.Wait()
		pooled.request.Store(&globex)
		time.Sleep(time.Second)
		equal(t, must(c.Get(acme, 1, load)), "the prices of acme")
	})
}

func TestAnApplicationsPartitionSurvivesALoginWhateverItsName(t *testing.T) {
	type hostKey struct{}
	c := newCache[string](t, hour)
	for _, host := range []string{"acme", "globex"} {
		ctx := weft.WithPartition(context.WithValue(t.Context(), hostKey{}, host), "tenant", host)
		ctx = weft.WithCaller(ctx, weft.Caller{User: "somebody of " + host})
		equal(t, must(c.Get(ctx, 1, func(ctx context.Context, _ int) (string, error) { return ctx.Value(hostKey{}).(string), nil })), host)
	}
}

func TestAnAdvisorThatReplacesAPutsResultDoesNotChangeTheEntry(t *testing.T) {
	type card struct{ Name, SeenBy string } // flat, so assignment copies it
	app := wefttest.New(t, weft.WithAdvisors(weft.Advisor{
		Name: "personalise", Pointcut: func(m weft.Info) bool { return m.Name == "Save" },
		Advice: weft.AfterReturning(func(ctx context.Context, call weft.Call) {
			c, _ := weft.Result[card](call)
			c.SeenBy = weft.CallerFrom(ctx).User
			weft.SetResult(call, c)
		}),
	}))
	row := func(context.Context, oneID) (card, error) { return card{Name: "tea"}, nil }
	get := must(weave(app, "Get", cache.Aspect, cache.Options[oneID, card]{Name: "c", TTL: time.Hour, Shared: true, Key: idKey()}, row))
	save := must(weave(app, "Save", cache.Put, cache.PutOptions[oneID, card]{Name: "c", Key: writtenIDKey[card]()}, row))
	must(save(weft.WithCaller(t.Context(), weft.Caller{User: "ann"}), oneID{1}))
	equal(t, must(get(weft.WithCaller(t.Context(), weft.Caller{User: "bob"}), oneID{1})), card{Name: "tea"})
}

func TestAPutThatReturnsItsRowThroughTheCachedReaderStoresTheNewRow(t *testing.T) {
	c, row := newCache[string](t, cache.Config{TTL: time.Hour, Shared: true}), "old"
	get := func(ctx context.Context) (string, error) {
		return c.Get(ctx, 1, func(context.Context, int) (string, error) { return row, nil })
	}
	must(get(t.Context()))
	saved := must(c.Put(t.Context(), 1, func(ctx context.Context) (string, error) {
		weft.NoteWrite(ctx, nil)
		row = "new"
		return get(ctx)
	}))
	equal(t, saved, "new")
	equal(t, must(get(t.Context())), "new")
}

// An async method that the body calls starts at the same point as this work.
func TestWorkThatWaitsForAWritesCommitDoesNotReadTheEvictedEntry(t *testing.T) {
	for name, outer := range map[string]bool{"the caller's transaction": true, "the method's own": false} {
		t.Run(name, func(t *testing.T) {
			withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
				var seen string
				inTransaction := func(ctx context.Context, begin bool, work func(context.Context)) {
					if !begin {
						work(ctx)
						return
					}
					ctx, outcome := weft.WithTransaction(ctx, struct{}{})
					weft.NoteWrite(ctx, outcome)
					work(ctx)
					check(outcome.Settle(true))
				}
				db.afterWrite = func(ctx context.Context, _ ...int) error {
					inTransaction(ctx, !outer, func(ctx context.Context) {
						weft.AfterCommit(ctx, func(ctx context.Context) { seen = must(users.Get(ctx, 1)).Name })
					})
					return nil
				}
				must(users.Get(t.Context(), 1))
				inTransaction(t.Context(), outer, func(ctx context.Context) { check(users.Rename(ctx, 1, "anne")) })
				equal(t, seen, "anne")
			})
		})
	}
}

// The read stands for any other goroutine's that falls between the two evictions.
func TestEvictingTwoNestedCachesLeavesNeitherStaleInAnyOrder(t *testing.T) {
	app, row := wefttest.New(t), "old"
	names := must(cache.New[int, string](app, cache.Config{Name: "names", TTL: time.Hour}))
	pages := must(cache.New[int, string](app, cache.Config{Name: "pages", TTL: time.Hour}))
	page := func() string {
		return must(pages.Get(t.Context(), 1, func(ctx context.Context, id int) (string, error) {
			return names.Get(ctx, id, func(context.Context, int) (string, error) { return row, nil })
		}))
	}
	page()
	ctx, outcome := weft.WithTransaction(t.Context(), struct{}{})
	pages.Evict(ctx, 1)
	weft.AfterCommit(ctx, func(context.Context) { page() })
	names.Evict(ctx, 1)
	row = "new"
	check(outcome.Settle(true))
	equal(t, page(), "new")
}

// Rate limiters, gRPC servers and sockets all report a deadline before the context does.
func TestATimeoutFromOneCallersDeadlineReachesNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCache[int](t, hour)
		load := func(ctx context.Context, _ int) (int, error) {
			if deadline, ok := ctx.Deadline(); ok {
				time.Sleep(time.Until(deadline) - time.Millisecond)
				return 0, fmt.Errorf("query: %w", context.DeadlineExceeded)
			}
			time.Sleep(time.Second)
			return 7, nil
		}
		hasty, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		go func() { _, _ = c.Get(hasty, 1, load) }()
		synctest.Wait()
		equal(t, second(c.Get(t.Context(), 1, load)), nil)
	})
}

func TestAnErrorWithAnotherCodeIsNotRememberedAsNotFound(t *testing.T) {
	for name, failure := range map[string]error{
		"a fault":   weft.Wrap(weft.Unavailable, "no exchange rate yet", sql.ErrNoRows),
		"a refusal": weft.Wrap(weft.Forbidden, "not a member", sql.ErrNoRows),
		"two":       errors.Join(sql.ErrNoRows, weft.Wrap(weft.Unavailable, "the archive", errDown)),
	} {
		t.Run(name, func(t *testing.T) {
			c := newCache[int](t, cache.Config{TTL: time.Hour, Missing: time.Minute})
			_, _ = c.Get(t.Context(), 1, func(context.Context, int) (int, error) { return 0, failure })
			equal(t, second(c.Get(t.Context(), 1, counter())), nil)
		})
	}
}

// An account marshals itself as JSON, which go-redis asks of whatever it stores.
type account struct {
	Hash  string `json:"-"`
	Extra map[string]any
}

func (a account) MarshalBinary() ([]byte, error)     { return json.Marshal(a) }
func (a *account) UnmarshalBinary(data []byte) error { return json.Unmarshal(data, a) }

func TestPlainDataIsCopiedWholeThoughItHasAnInterfaceAndMarshalBinary(t *testing.T) {
	c := newCache[account](t, hour)
	load := func(context.Context, int) (account, error) {
		return account{"secret", map[string]any{"id": int64(1<<53 + 1)}}, nil
	}
	miss := must(c.Get(t.Context(), 1, load))
	equal(t, must(c.Get(t.Context(), 1, load)), miss)
}

// A slog.Value keeps a string as a length and a pointer to its first byte.
func TestSlogValuesAreKeptWholeOrNotCached(t *testing.T) {
	t.Run("key", func(t *testing.T) {
		c, err := cache.New[*slog.Attr, string](wefttest.New(t), cache.Config{Name: "c", TTL: time.Hour})
		if err != nil {
			return
		}
		for _, name := range []string{"ann", "amy"} {
			equal(t, must(c.Get(t.Context(), new(slog.String("user", name)), func(_ context.Context, a *slog.Attr) (string, error) {
				return a.Value.String(), nil
			})), name)
		}
	})
	t.Run("result", func(t *testing.T) {
		c, err := cache.New[int, slog.Attr](wefttest.New(t), cache.Config{Name: "c", TTL: time.Hour})
		if err != nil {
			return
		}
		load := func(context.Context, int) (slog.Attr, error) { return slog.String("user", "annabel"), nil }
		must(c.Get(t.Context(), 1, load))
		equal(t, fmt.Sprintf("%q", must(c.Get(t.Context(), 1, load)).Value.String()), `"annabel"`)
	})
}

func TestBatchOfTwoSpellingsTakesNeitherForMissing(t *testing.T) {
	c := must(cache.New[string, int](wefttest.New(t), cache.Config{Name: "c", TTL: time.Hour, Missing: time.Minute, Shared: true}))
	load := func(_ context.Context, names []string) (map[string]int, error) { // ignores case
		found := map[string]int{}
		for _, name := range names {
			if strings.EqualFold(name, "Ann") {
				found["Ann"] = 1
			}
		}
		return found, nil
	}
	must(c.GetMany(t.Context(), []string{"ann", "Ann"}, load))
	equal(t, must(c.GetMany(t.Context(), []string{"ann"}, load)), map[string]int{"Ann": 1})
}
