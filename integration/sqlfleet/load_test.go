package sqlfleet

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft/bulkhead"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/tx"
)

func TestTransactionsThatHoldThePoolCanStillUseTheStore(t *testing.T) {
	each(t, servers.Kinds(), func(t *testing.T, db *servers.Database) {
		must(db.Exec("CREATE TABLE orders (id int)"))
		db.SetMaxOpenConns(1)
		app := node(t, use(db))
		source, prices, locker := must(datasource.New(app, datasource.Source{Name: "main", DB: db.DB})), pricesOf(app), must(lock.Of(app))
		limiter, guard := must(limit.New(app, limit.Rule{Name: "r", Count: 8, Per: time.Hour})), must(dedupe.New(app, dedupe.Config{Name: "g", Within: time.Hour}))
		places := must(bulkhead.New(app, bulkhead.Config{Name: "b", Max: 8, Fleet: true}))
		together(8, func(i int) {
			err := tx.Do(ann, source, tx.Options{}, func(ctx context.Context) error {
				_, err := source.ExecContext(ctx, "INSERT INTO orders VALUES (1)")
				_, refusal := limiter.Allow(ctx, "")
				prices.Evict(ctx, "tea")
				return errors.Join(err, refusal, guard.Do(ctx, dedupe.Submission{Key: fmt.Sprint(i)}, noWork), places.Do(ctx, "", noWork),
					locker.Do(ctx, lock.Config{Name: fmt.Sprint(i)}, noWork))
			})
			if err != nil {
				t.Error(err)
			}
		})
		other := must(limit.New(node(t, use(servertest.Keep(db.Reopen())(t))), limiter.Rule()))
		if _, err := other.Allow(ann, ""); !errors.Is(err, limit.ErrExceeded) {
			t.Errorf("another node's call got %v, so the eight were not counted in the database", err)
		}
		if check(t, app.Stop(ann)); db.Stats().MaxOpenConnections != 1 || db.Stats().InUse != 0 {
			t.Errorf("after Stop, the pool has %+v", db.Stats())
		}
	})
}

func TestConcurrentCallsShareRoundTrips(t *testing.T) {
	each(t, overTCP, func(t *testing.T, direct *servers.Database) {
		const calls = 500
		proxy := servertest.Proxy(t, direct.Addr)
		db, statements := counted(t, servertest.Keep(direct.Via(proxy.Addr()))(t))
		app := node(t, use(db))
		limiter, guard := must(limit.New(app, limit.Rule{Name: "r", Count: 8, Per: time.Hour})), must(dedupe.New(app, dedupe.Config{Name: "g", Within: time.Hour}))
		prices, locker := pricesOf(app), must(lock.Of(app))
		proxy.Delay(5 * time.Millisecond)
		for name, call := range map[string]func(key string) error{
			"limit":  func(key string) error { _, err := limiter.Allow(ann, key); return err },
			"dedupe": func(key string) error { return guard.Do(ann, dedupe.Submission{Key: key}, noWork) },
			"lock":   func(key string) error { return locker.Do(ann, lock.Config{Name: key}, noWork) },
			"evict":  func(key string) error { prices.Evict(ann, key); return nil },
		} {
			before := statements.Load()
			together(calls, func(i int) {
				if err := call(fmt.Sprint(i)); err != nil {
					t.Error(err)
				}
			})
			if n := statements.Load() - before; n >= calls {
				t.Errorf("%d calls of %s took %d statements", calls, name, n)
			}
		}
	})
}

func TestARefusedFloodCostsNoMoreThanIdling(t *testing.T) {
	each(t, overTCP, func(t *testing.T, direct *servers.Database) {
		db, statements := counted(t, direct)
		limiter := must(limit.New(node(t, use(db)), limit.Rule{Name: "r", Count: 1, Per: time.Hour}))
		for range 2 {
			_, _ = limiter.Allow(ann, "")
		}
		before, began := statements.Load(), time.Now()
		for ; time.Since(began) < time.Second; time.Sleep(100 * time.Microsecond) {
			if _, err := limiter.Allow(ann, ""); err == nil {
				t.Fatal("a call was admitted")
			}
		}
		n, took := statements.Load()-before, time.Since(began)
		if idle := int64(took/driver.PollEvery) + 5 + 3*int64(took/(5*time.Second)); n > idle {
			t.Errorf("it ran %d statements in %v, want at most %d", n, took, idle)
		}
	})
}

func TestASlowNodeGetsItsTurnAtAHotKey(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		proxy, rule := servertest.Proxy(t, db.Addr), limit.Rule{Name: "r", Count: 1 << 30, Per: time.Hour}
		near, far := must(limit.New(node(t, use(db)), rule)), must(limit.New(node(t, use(servertest.Keep(db.Via(proxy.Addr()))(t))), rule))
		proxy.Delay(10 * time.Millisecond)
		var calls atomic.Int64
		var done atomic.Bool
		together(2, func(i int) {
			for n := 0; !done.Load(); n++ {
				must([]*limit.Limiter{near, far}[i].Allow(ann, ""))
				calls.Add(1)
				done.CompareAndSwap(false, i == 1 && n == 4)
			}
		})
		if counted := int64(rule.Count - 1 - must(near.Allow(ann, "")).Remaining); counted != calls.Load() {
			t.Errorf("%d calls were counted as %d", calls.Load(), counted)
		}
	})
}

func TestTablesStayBounded(t *testing.T) {
	each(t, servers.Kinds(), func(t *testing.T, db *servers.Database) {
		app := node(t, use(db))
		if db.Kind == servers.SQLite {
			db = sibling(t, db)
		}
		limiter, prices, locker := must(limit.New(app, limit.Rule{Name: "r", Count: 1, Per: time.Millisecond})), pricesOf(app), must(lock.Of(app))
		together(2500, func(i int) { must(limiter.Allow(ann, fmt.Sprint(i))) })
		for i := range 5 {
			prices.Evict(ann, fmt.Sprint(i))
			check(t, locker.Do(ann, lock.Config{Name: fmt.Sprint(i)}, noWork))
		}
		must(db.Exec("UPDATE shedlock SET lock_until = '2020-01-01 00:00:00' WHERE name <> '0'"))
		eventually(t, "old rows are deleted", func() bool {
			return count(db, "weft_state") == 0 && count(db, "weft_eviction") == 1 && count(db, "shedlock") <= 1
		})
	})
}
