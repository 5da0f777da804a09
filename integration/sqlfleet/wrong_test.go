package sqlfleet

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/sqlstore"
)

func noWork(context.Context) error { return nil }

// byDefault has the default timeout.
func byDefault(db *servers.Database) weft.Option {
	return sqlstore.Use(sqlstore.Config{DB: db.DB, Dialect: db.Kind.Dialect()})
}

// clashOnce has the next update of shedlock clash with another node's work.
func clashOnce(t *testing.T, db *servers.Database) {
	switch db.Kind {
	case servers.Postgres:
		must(db.Exec(`CREATE SEQUENCE updates;
			CREATE FUNCTION clash() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN IF nextval(''updates'') = 1 THEN RAISE deadlock_detected; END IF; RETURN NEW; END';
			CREATE TRIGGER clash BEFORE UPDATE ON shedlock FOR EACH ROW EXECUTE FUNCTION clash()`))
	case servers.MySQL:
		must(db.Exec(`CREATE TRIGGER clash BEFORE UPDATE ON shedlock FOR EACH ROW
			IF @clashed IS NULL THEN SET @clashed = 1; SIGNAL SQLSTATE '40001'; END IF`))
	case servers.SQLite: // another node is writing
		conn := servertest.Keep(db.Conn(ann))(t)
		must(conn.ExecContext(ann, "BEGIN IMMEDIATE"))
		time.AfterFunc(300*time.Millisecond, func() { _, _ = conn.ExecContext(ann, "COMMIT") })
	}
}

func TestARenewalThatClashesIsStillWritten(t *testing.T) {
	each(t, servers.Kinds(), func(t *testing.T, db *servers.Database) {
		locker := must(lock.Of(node(t, use(db))))
		if db.Kind == servers.SQLite {
			db = sibling(t, db)
		}
		end := func() (text string) {
			check(t, db.QueryRow("SELECT concat(lock_until, '') FROM shedlock").Scan(&text))
			return text
		}
		check(t, locker.Do(ann, lock.Config{Name: "n", AtMost: 10 * time.Minute}, func(ctx context.Context) error {
			before := end()
			clashOnce(t, db)
			if err := lock.Extend(ctx, 0, 24*time.Hour); err == nil && end() == before {
				t.Errorf("the holder counts on 24 hours, and others may take its lock at %s as before", before)
			}
			return nil
		}))
	})
}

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

func TestTheStoreGetsItsConnectionBackFromABusyPool(t *testing.T) {
	each(t, overTCP, func(t *testing.T, direct *servers.Database) {
		proxy := servertest.Proxy(t, direct.Addr)
		db := servertest.Keep(direct.Via(proxy.Addr()))(t)
		db.SetMaxOpenConns(2)
		locker := must(lock.Of(node(t, byDefault(db))))
		check(t, locker.Do(ann, lock.Config{Name: "n"}, noWork))
		// Three requests want a connection, as for transactions that will take a lock.
		ctx, cancel := context.WithCancel(ann)
		defer cancel()
		var held atomic.Int64
		for range 3 {
			go func() {
				if conn, err := db.Conn(ctx); err == nil {
					held.Add(1)
					<-ctx.Done()
					conn.Close()
				}
			}()
		}
		eventually(t, "the third waits", func() bool { return held.Load() == 2 && db.Stats().WaitCount > 0 })
		proxy.Cut()
		var err error
		for range 3 {
			if err = locker.Do(ann, lock.Config{Name: "other"}, noWork); err == nil {
				return
			}
		}
		t.Errorf("the database is up, the application holds %d connections of its 2, and a lock gets: %v", held.Load(), err)
	})
}

func TestAConnectionThatWasCutWhileIdleLiftsNoLimit(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		proxy, rule := servertest.Proxy(t, db.Addr), limit.Rule{Name: "r", Count: 1, Per: time.Hour}
		first, second := must(limit.New(node(t, use(db)), rule)), must(limit.New(node(t, use(servertest.Keep(db.Via(proxy.Addr()))(t))), rule))
		const keys = 20
		for i := range keys {
			must(first.Allow(ann, fmt.Sprint(i)))
		}
		proxy.Cut() // new connections are served
		admitted := 0
		for i := range keys {
			if _, err := second.Allow(ann, fmt.Sprint(i)); err == nil {
				admitted++
			}
		}
		if admitted > 0 {
			t.Errorf("%d calls were admitted beyond their limits", admitted)
		}
	})
}

func TestStopPastItsDeadlineGivesTheConnectionBack(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		db.SetMaxOpenConns(5)
		late, cancel := context.WithDeadline(ann, time.Now())
		defer cancel()
		for range 16 {
			_ = node(t, use(db)).Stop(late) // as after requests that have used up the time
		}
		for began := time.Now(); db.Stats().InUse > 0 || db.Stats().MaxOpenConnections != 5; time.Sleep(20 * time.Millisecond) {
			if s := db.Stats(); time.Since(began) > 5*time.Second {
				t.Fatalf("%d connections are still in use, and the limit of 5 is %d", s.InUse, s.MaxOpenConnections)
			}
		}
	})
}

func TestAPoolLimitThatIsSetLaterIsTheApplications(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		db.SetMaxOpenConns(10)
		app := node(t, use(db))
		db.SetMaxOpenConns(2)
		check(t, must(lock.Of(app)).Do(ann, lock.Config{Name: "n"}, noWork))
		during := db.Stats().MaxOpenConnections
		if check(t, app.Stop(ann)); during != 3 || db.Stats().MaxOpenConnections != 2 {
			t.Errorf("the application has asked for 2 connections; it had %d, and has %d after Stop", during-1, db.Stats().MaxOpenConnections)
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

func TestOneLockThatCannotBeStoredFailsNoOther(t *testing.T) {
	each(t, []servers.Kind{servers.MySQL}, func(t *testing.T, db *servers.Database) {
		locker := must(lock.Of(node(t, use(db))))
		var failure atomic.Pointer[error]
		together(200, func(i int) {
			if i%20 == 0 { // past the end of a TIMESTAMP
				_ = locker.Do(ann, lock.Config{Name: fmt.Sprint(i), AtMost: 100 * 365 * 24 * time.Hour}, noWork)
			} else if err := locker.Do(ann, lock.Config{Name: fmt.Sprint(i)}, noWork); err != nil {
				failure.Store(&err)
			}
		})
		if err := failure.Load(); err != nil {
			t.Errorf("an ordinary lock got: %v", *err)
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
