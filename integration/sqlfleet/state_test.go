package sqlfleet

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"crypto/rand"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
)

func TestANodeThatVanishesInALockedRoundHoldsUpNoOther(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		proxy, rule := servertest.Proxy(t, db.Addr), limit.Rule{Name: "r", Count: 1 << 30, Per: time.Hour}
		near, far := must(limit.New(node(t, byDefault(db)), rule)), must(limit.New(node(t, byDefault(servertest.Keep(db.Via(proxy.Addr()))(t))), rule))
		must(far.Allow(ann, ""))
		// The server hears nothing more, as when a machine loses its power.
		proxy.Delay(10 * time.Millisecond)
		defer proxy.Cut()
		var gone atomic.Bool
		together(2, func(i int) {
			for i == 0 && !gone.Load() {
				must(near.Allow(ann, ""))
			}
			for i == 1 && !gone.Load() {
				proxy.SetTrap(servers.Trap{Text: "commit", Delay: time.Hour})
				must(far.Allow(ann, ""))
				gone.Store(!proxy.ClearTrap())
			}
		})
		for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
			_, err := db.Exec("SELECT 1 FROM weft_state FOR UPDATE NOWAIT")
			if err == nil {
				break
			} else if time.Since(began) > 10*time.Second {
				t.Fatalf("the row is still locked, and each call for it stalls its node's whole store: %v", err)
			}
		}
	})
}

func TestATableThatWasAnalysedWhileTinyIsNotScanned(t *testing.T) {
	each(t, []servers.Kind{servers.Postgres}, func(t *testing.T, db *servers.Database) {
		const rows, calls = 20_000, 20
		for table, c := range map[string]struct {
			fill string
			call func(app *weft.App) func(key string) error
		}{
			"weft_state": {"SELECT decode(md5(i::text), 'hex'), 9e18, '', ''", func(app *weft.App) func(string) error {
				guard := must(dedupe.New(app, dedupe.Config{Name: "g", Within: time.Hour}))
				return func(key string) error { return guard.Do(ann, dedupe.Submission{Key: key}, noWork) }
			}},
			"shedlock": {"SELECT md5(i::text), '2100-01-01', '2020-01-01', 'host:weft1:a'", func(app *weft.App) func(string) error {
				return func(key string) error { return must(lock.Of(app)).Do(ann, lock.Config{Name: key}, noWork) }
			}},
		} {
			own := servertest.Keep(db.Reopen())(t)
			app := node(t, use(own))
			call := c.call(app)
			check(t, call("first"))
			must(db.Exec("ANALYZE " + table))
			for i := range calls {
				check(t, call(fmt.Sprint("quiet", i)))
			}
			must(db.Exec(fmt.Sprintf("INSERT INTO %s %s FROM generate_series(1, %d) i", table, c.fill, rows)))
			time.Sleep(time.Second) // for which a plan is kept
			for i := range calls {
				check(t, call(fmt.Sprint("busy", i)))
			}
			check(t, app.Stop(ann), own.Close()) // a session reports its counts as it ends
			var read int
			eventually(t, "the counts are in", func() bool {
				var index int
				check(t, db.QueryRow("SELECT seq_tup_read, seq_scan + idx_scan FROM pg_stat_user_tables WHERE relname = $1", table).Scan(&read, &index))
				return index >= 8*calls
			})
			if read >= rows*calls {
				t.Errorf("%d calls have read %d rows of %s, which has %d", calls, read, table, rows)
			}
		}
	})
}

func TestLargeDuplicatesLiftNoLimit(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		const duplicates = 32
		proxy := servertest.Proxy(t, db.Addr)
		rule, config := limit.Rule{Name: "r", Count: 1, Per: time.Hour}, dedupe.Config{Name: "g", Within: time.Hour}
		first, second := node(t, use(db)), node(t, byDefault(servertest.Keep(db.Via(proxy.Addr()))(t)))
		must(must(limit.New(first, rule)).Allow(ann, ""))
		guard, result := must(dedupe.New(first, config)), make([]byte, dedupe.MaxResultBytes/2)
		must(rand.Read(result))
		for i := range duplicates {
			attempt, _, err := guard.Begin(ann, dedupe.Submission{Key: fmt.Sprint(i)})
			check(t, err)
			attempt.Succeed(ann, result)
		}
		guard, limiter := must(dedupe.New(second, config)), must(limit.New(second, rule))
		proxy.Delay(10 * time.Millisecond) // for each 32 KiB, so that all results together outlast the timeout
		together(duplicates+2, func(i int) {
			if i > 0 {
				time.Sleep(20 * time.Millisecond) // the others gather behind the first
			}
			if i <= duplicates {
				_, _, _ = guard.Begin(ann, dedupe.Submission{Key: fmt.Sprint(i % duplicates)})
			} else if _, err := limiter.Allow(ann, ""); err == nil {
				t.Error("a call was admitted beyond its limit")
			}
		})
	})
}
