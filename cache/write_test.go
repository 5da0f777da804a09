package cache_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestWritesDropOrReplaceWhatTheyName(t *testing.T) {
	ctx := t.Context()
	save := func(row user) func(*fixture.Users) error {
		return func(u *fixture.Users) error { return second(u.Save(ctx, row)) }
	}
	for name, c := range map[string]struct {
		write        func(*fixture.Users) error
		reads, first string
	}{
		"put":          {save(user{ID: 1, Name: "new"}), "", "new"},
		"put when":     {save(user{ID: 1}), "", "ann"},
		"put unless":   {save(user{ID: 1, Name: "new", Draft: true}), "1", "new"},
		"evict":        {func(u *fixture.Users) error { return u.Rename(ctx, 1, "new") }, "1", "new"},
		"evict when":   {func(u *fixture.Users) error { return u.Rename(ctx, 1, "") }, "", "ann"},
		"evict unless": {func(u *fixture.Users) error { return u.Rename(ctx, 1, "a very long name") }, "", "ann"},
		"evict ids":    {func(u *fixture.Users) error { return u.Forget(ctx, []int{1, 3}) }, "1 3", "ann"},
		"evict no ids": {func(u *fixture.Users) error { return u.Forget(ctx, nil) }, "", "ann"},
		"evict all":    {func(u *fixture.Users) error { return u.ForgetAll(ctx) }, "1 2 3", "ann"},
	} {
		t.Run(name, func(t *testing.T) {
			db := newDatabase("ann", "bob", "cy")
			users := must(fixture.NewUsers(wefttest.New(t), db))
			must(users.GetMany(ctx, []int{1, 2, 3}))
			db.wantReads(t, "[1 2 3]")
			check(c.write(users))
			equal(t, must(users.Get(ctx, 1)).Name, c.first)
			must(users.Get(ctx, 2))
			must(users.Get(ctx, 3))
			db.wantReads(t, c.reads)
		})
	}
}

func TestPutStoresACopyForItsOwnPartitionAndEvictsTheRest(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		a, b := tenant(t.Context(), "a"), tenant(t.Context(), "b")
		must(users.Get(b, 1))
		must(users.Save(a, user{ID: 1, Name: "new", Tags: []string{"kept"}})).Tags[0] = "changed"
		equal(t, must(users.Get(a, 1)).Tags[0], "kept")
		equal(t, must(users.Get(b, 1)).Name, "new")
		db.wantReads(t, "1 1")
	})
}

func TestFailedPutStoresNothing(t *testing.T) {
	c := newCache[int](t, hour)
	equal(t, second(c.Put(t.Context(), 1, func(context.Context) (int, error) { return 9, errDown })), errDown)
	equal(t, must(c.Get(t.Context(), 1, counter())), 1)
}

func TestOverlappingPutsLeaveTheKeyEvicted(t *testing.T) {
	withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
		db.afterWrite = func(ctx context.Context, _ ...int) error {
			db.afterWrite = slowly(0)
			return second(users.Save(ctx, user{ID: 1, Name: "later"}))
		}
		must(users.Save(t.Context(), user{ID: 1, Name: "earlier"}))
		equal(t, must(users.Get(t.Context(), 1)).Name, "later")
	})
}

func TestClearSparesOtherCaches(t *testing.T) {
	app, ctx, load := wefttest.New(t), t.Context(), counter()
	a := must(cache.New[int, int](app, cache.Config{Name: "a", TTL: time.Hour}))
	b := must(cache.New[int, int](app, cache.Config{Name: "b", TTL: time.Hour}))
	must(a.Get(ctx, 1, load))
	must(b.Get(ctx, 1, load))
	a.Clear(ctx)
	equal(t, must(a.Get(ctx, 1, load)), 3)
	equal(t, must(b.Get(ctx, 1, load)), 2)
}

func TestChangesWaitForTheCommit(t *testing.T) {
	for committed, want := range map[bool]string{true: "put evicted", false: "ann bob"} {
		withUsers(t, func(t *testing.T, users *fixture.Users, db *database) {
			names := func(ctx context.Context) string {
				return must(users.Get(ctx, 1)).Name + " " + must(users.GetMany(ctx, []int{2}))[2].Name
			}
			names(t.Context())
			tx, outcome := weft.WithTransaction(t.Context(), struct{}{})
			db.afterWrite = func(ctx context.Context, _ ...int) error { weft.NoteWrite(ctx, outcome); return nil }
			must(users.Save(tx, user{ID: 1, Name: "put"}))
			check(users.Rename(tx, 2, "evicted"))
			equal(t, names(tx), "put evicted")
			equal(t, names(t.Context()), "ann bob")
			must(users.Get(tx, 3))
			check(outcome.Settle(committed))
			equal(t, names(t.Context()), want)
			db.reads = nil
			must(users.Get(t.Context(), 3))
			db.wantReads(t, "3")
		})
	}
}

// The model: a read sees at least the last write that had returned before it began.
func TestNoReadIsOlderThanAFinishedWrite(t *testing.T) {
	const keys, workers = 3, 8
	for seed := range uint64(4) {
		c := newCache[int64](t, cache.Config{TTL: time.Hour, Refresh: time.Microsecond << (seed * 8)})
		var source, finished [keys]atomic.Int64
		load := func(_ context.Context, id int) (int64, error) { defer runtime.Gosched(); return source[id].Load(), nil }
		loadMany := func(ctx context.Context, ids []int) (map[int]int64, error) {
			found := map[int]int64{}
			for _, id := range ids {
				found[id] = must(load(ctx, id))
			}
			return found, ctx.Err()
		}
		var wg sync.WaitGroup
		for worker := range uint64(workers) {
			wg.Go(func() {
				random := rand.New(rand.NewPCG(seed, worker))
				for range 400 {
					ctx, id := tenant(t.Context(), fmt.Sprint(random.IntN(2))), random.IntN(keys)
					write := func() int64 { defer runtime.Gosched(); return source[id].Add(1) }
					least, op := finished[id].Load(), random.IntN(12)
					var got int64
					switch op {
					case 0:
						got = must(c.Put(ctx, id, func(context.Context) (int64, error) { return write(), nil }))
					case 1:
						got = write()
						c.Evict(ctx, id)
					case 2:
						got = write()
						c.Clear(ctx)
					case 3, 4, 5:
						got = must(c.GetMany(ctx, []int{random.IntN(keys), id}, loadMany))[id]
					default:
						got = must(c.Get(ctx, id, load))
					}
					if got < least {
						t.Errorf("seed %d: read version %d after %d was written", seed, got, least)
					}
					if op <= 2 {
						finished[id].CompareAndSwap(least, got)
					}
				}
			})
		}
		wg.Wait()
	}
}
