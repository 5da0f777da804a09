package locks

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	_ "github.com/lib/pq"
	_ "github.com/mattn/go-sqlite3"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/sqlstore"
	"github.com/weft/weft/store/storetest"
)

func TestConformanceOfOtherClients(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ kind, driver, settings string }{
		"pq-serializable-zoned":  {"postgres", "postgres", "&default_transaction_isolation=serializable&timezone=Asia/Tokyo"},
		"mysql-found-rows-zoned": {"mysql", "mysql", "&clientFoundRows=true&time_zone=%27-05%3A00%27&loc=Asia%2FTokyo"},
		"mattn-impatient":        {"sqlite", "sqlite3", "&_busy_timeout=0&_sync=0"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.kind)
			db := *w.db
			db.DB = servertest.Keep(sql.Open(c.driver, db.DSN+c.settings))(t)
			db.SetMaxOpenConns(8)
			storetest.SharedLock(t, onSQL(&db))
		})
	}
}

func TestDeletedRowIsRestoredByItsHolderAndDroppedTableByAnyone(t *testing.T) {
	on(t, databases, func(w *world) {
		a, b := w.node(w.store()), w.node(w.store())
		w.is(a.holds(patience, func(ctx context.Context) {
			w.deleteLock()
			w.is(lock.Extend(ctx, 0, patience), nil)
			b.tries(lock.ErrBusy)
		}), nil)
		selects(w, w.db, "SELECT count(*) FROM shedlock", 1)
		must(w.db.Exec("DROP TABLE shedlock"))
		b.tries(weft.Unavailable)
		b.tries(nil)
	})
}

// InnoDB deadlocks those who wait to insert a key, when its first insert is rolled back.
func TestFirstInsertsThatDeadlockAreRepeated(t *testing.T) {
	on(t, "mysql", func(w *world) {
		a := w.node(w.store())
		must(a.Holder(w.Context(), w.name))
		first := must(w.db.Begin())
		must(first.Exec("INSERT INTO shedlock VALUES (?, NOW(), NOW(), 'java')", w.name))
		ends := make(chan error)
		for range 4 {
			go func() { ends <- a.holds(patience, func(context.Context) {}) }()
		}
		const query = "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'INSERT%'"
		for waiting, began := 0, time.Now(); waiting < 4 && time.Since(began) < patience; time.Sleep(20 * time.Millisecond) {
			w.is(w.db.QueryRow(query).Scan(&waiting), nil)
		}
		w.is(first.Rollback(), nil)
		for range 4 {
			w.is(<-ends, nil)
		}
	})
}

func TestCallersOwnTransactionGivesAnErrorNotADeadlock(t *testing.T) {
	inTransaction := func(w *world, db *servers.Database, mend string) {
		a := w.node(onSQLWithin(db, time.Hour))
		a.tries(nil)
		c := a.counter(db)
		err := c.Transact(w.Context(), func(ctx context.Context) error {
			must(c.db.ExecContext(ctx, "CREATE TABLE written (n integer)"))
			return a.try(ctx)
		})
		w.is(err, weft.Unavailable)
		w.says(err, mend)
		a.tries(nil)
	}
	t.Parallel()
	t.Run("last connection", func(t *testing.T) {
		on(t, databases, func(w *world) {
			w.db.SetMaxOpenConns(1)
			inTransaction(w, w.db, "a pool of its own")
		})
	})
	t.Run("write lock", func(t *testing.T) {
		w := newWorld(t, "sqlite")
		inTransaction(w, w.pool("&_pragma=busy_timeout(3600000)"), "a database file of its own")
	})
}

func TestConnectionGoesBackAsItWas(t *testing.T) {
	on(t, "mysql sqlite", func(w *world) {
		settings, query, want := "", "PRAGMA busy_timeout", "10000"
		if w.kind == "mysql" {
			settings, query, want = sessionZone("+03:00"), "SELECT @@time_zone", "+03:00"
		}
		db := w.pool(settings)
		db.SetMaxOpenConns(1)
		a := w.node(onSQL(db))
		w.is(w.node(w.store()).holds(patience, func(context.Context) { a.tries(lock.ErrBusy) }), nil)
		a.tries(nil)
		selects(w, db, query, want)
	})
}

func TestTablesMadeByHandNeedNoRightToCreate(t *testing.T) {
	on(t, "postgres", func(w *world) {
		run := func(script string) { must(w.db.Exec(fmt.Sprintf(script, w.db.Name))) }
		run("CREATE USER %s PASSWORD 'p'; REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE SCHEMA jobs; GRANT USAGE ON SCHEMA jobs TO %[1]s")
		limited := *w.db
		limited.DSN = regexp.MustCompile("//.*@").ReplaceAllString(w.db.DSN, "//"+w.db.Name+":p@")
		table := sqlstore.LockTable("jobs.Locks")
		a := w.node(onSQL(servertest.Keep(limited.Reopen())(w), table))
		w.says(a.try(w.Context()), "LockSchema by hand")

		script := must(sqlstore.LockSchema(dialect.Postgres, table))
		shedlock, marks, _ := strings.Cut(script, ";")
		run(shedlock + "; GRANT SELECT, INSERT, UPDATE ON jobs.locks TO %s")
		a.tries(nil)
		run(marks + "GRANT SELECT, INSERT, UPDATE ON weft_mark TO %s; GRANT SELECT ON weft_schema TO %[1]s")
		ledger := must(lock.Of(a.app)).Ledger()
		equal(w, must(ledger.SwapMark(w.Context(), "m", 0, 1)), 0)
		selects(w, w.db, "SELECT mark FROM weft_mark", 1)
	})
}

func TestBadSettingsAreRefused(t *testing.T) {
	on(t, "sqlite", func(w *world) {
		for want, store := range map[string]weft.Option{
			"DB is nil":                 sqlstore.Locks(sqlstore.Config{Dialect: dialect.SQLite}),
			"dialect":                   sqlstore.Locks(sqlstore.Config{DB: w.db.DB}),
			"LockTable":                 onSQL(w.db, sqlstore.LockTable("a; b")),
			"LockColumns":               onSQL(w.db, sqlstore.LockColumns("a", "b", "c", "d; e")),
			"LockZone":                  onSQL(w.db, sqlstore.LockZone(nil)),
			"Timeout":                   onSQLWithin(w.db, -1),
			"leave out LockSessionZone": onSQL(w.db, sqlstore.LockSessionZone("+08:00")),
			"a fixed offset":            sqlstore.Locks(sqlstore.Config{DB: w.db.DB, Dialect: dialect.Postgres}, sqlstore.LockSessionZone("Europe/Berlin")),
			"give an offset":            sqlstore.Locks(sqlstore.Config{DB: w.db.DB, Dialect: dialect.MySQL}, sqlstore.LockSessionZone("8'")),
		} {
			_, err := weft.New("shop", store)
			w.says(err, want)
		}
	})
}
