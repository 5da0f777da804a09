package data

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"
	"testing"
	"time"

	_ "github.com/lib/pq"
	_ "github.com/mattn/go-sqlite3"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/tx"
)

// heedless goes on whatever comes of a step.
func heedless(step work) work { return func(ctx context.Context) error { _ = step(ctx); return nil } }

// A way runs a statement that selects one column.
type way = func(statement string) work

// ways differ in where a driver reports the statement's error.
func (w *world) ways() []way {
	scan := func(statement string) work {
		return func(ctx context.Context) error { return w.db.QueryRowContext(ctx, statement).Scan(new(any)) }
	}
	walk := func(statement string) work {
		return func(ctx context.Context) error {
			rows, err := w.db.QueryContext(ctx, statement)
			if err != nil {
				return err
			}
			defer rows.Close()
			for rows.Next() {
			}
			return rows.Err()
		}
	}
	return []way{w.exec, scan, walk}
}

// through returns a route to the primary by another driver, or with more settings.
func (w *world) through(name, settings string) method {
	db := servertest.Keep(sql.Open(name, w.primary.DSN+settings))(w)
	w.must(w.db.Add(datasource.Source{Name: name + settings, DB: db}))
	return w.on(name + settings)
}

// deadlock has two transactions lock rows 1 and 2 crosswise, and add a row each. It
// checks that only one commits, and returns the other's error.
func (w *world) deadlock(second way) error {
	w.run(w.exec("DELETE FROM notes WHERE id > 0"), w.add(1), w.add(2))
	var locked sync.WaitGroup
	locked.Add(2)
	cross := func(first, other string, mark int) error {
		return w.Required(w.ctx, steps(w.exec("UPDATE notes SET body = 'locked' WHERE id = "+first), do(locked.Done), do(locked.Wait),
			second("SELECT body FROM notes WHERE id >= "+other+" ORDER BY id LIMIT 1 FOR UPDATE"), heedless(w.add(mark))))
	}
	done := make(chan error)
	go func() { done <- cross("1", "2", 3) }()
	mine, theirs := cross("2", "1", 4), <-done
	switch {
	case mine == nil && theirs != nil:
		w.holds(w.primary, 1, 2, 4)
	case mine != nil && theirs == nil:
		w.holds(w.primary, 1, 2, 3)
	default:
		w.Fatalf("got %v and %v, want one victim", mine, theirs)
	}
	return errors.Join(mine, theirs)
}

func TestDeadlockVictimCommitsNothingEvenIfItGoesOn(t *testing.T) {
	eachSQL(t, func(w *world) {
		for _, run := range w.ways() {
			err := w.deadlock(func(statement string) work { return heedless(run(statement)) })
			w.is(err, datasource.ErrRolledBack)
			w.is(err, datasource.ErrConflict)
		}
	}, servers.Postgres, servers.MySQL)
}

func TestNothingCommitsAfterSQLiteHasRolledBack(t *testing.T) {
	eachSQL(t, func(w *world) {
		for _, name := range []string{"sqlite", "sqlite3"} {
			for _, run := range w.ways() {
				clash := func(how string) work {
					return ignoring(nil, run("INSERT OR "+how+" INTO notes SELECT * FROM notes RETURNING id"))
				}
				w.run(call(w.through(name, ""), w.exec("DELETE FROM notes WHERE id > 0"),
					ignoring(datasource.ErrRolledBack, call(w.Required, w.add(1), clash("ROLLBACK"), w.add(2))),
					call(w.Required, w.add(3), clash("ABORT"), w.add(4))))
				w.holds(w.primary, 3, 4)
				w.must(w.db.Remove(w.ctx, name))
			}
		}
	}, servers.SQLite)
}

// A wait for a lock that times out undoes the statement or, by a setting, the transaction.
func TestNothingCommitsAfterMySQLHasRolledBack(t *testing.T) {
	t.Parallel()
	for _, whole := range []bool{false, true} {
		server := shared.Server(t, servers.MySQL)
		if whole {
			server = servertest.Keep(servers.Start(servers.MySQL, servers.Options{Arguments: []string{"--innodb-rollback-on-timeout"}}))(t)
		}
		w := newWorld(t, server)
		w.replica = w.other
		w.start()
		waits := call(w.Required, w.add(1), ignoring(nil, w.set("second")), w.add(2))
		impatient := w.through("mysql", "&innodb_lock_wait_timeout=1")
		var err error
		w.run(call(w.Required, w.set("first"), do(func() { err = impatient(w.ctx, waits) })))
		if whole {
			w.is(err, datasource.ErrRolledBack)
			w.holds(w.primary)
		} else {
			w.must(err)
			w.holds(w.primary, 1, 2)
		}
	}
}

func TestPostgresCommitAfterAnIgnoredErrorIsARollback(t *testing.T) {
	eachSQL(t, func(w *world) {
		for _, name := range []string{"pgx", "postgres"} {
			err := w.through(name, "")(w.ctx, call(w.Required, w.add(1), heedless(w.add(1))))
			w.is(err, datasource.ErrRolledBack)
		}
		// GORM sets savepoints of its own, by SQL.
		w.run(call(w.Required, w.add(2), w.exec("SAVEPOINT own"), heedless(w.add(2)), w.exec("ROLLBACK TO own")))
		w.holds(w.primary, 2)
	}, servers.Postgres)
}

func TestUpdateOfAnOldSnapshotIsAConflict(t *testing.T) {
	eachSQL(t, func(w *world) {
		err := w.RepeatableRead(w.ctx, steps(w.at("primary"), do(func() { w.run(w.set("theirs")) }), w.set("mine")))
		w.is(err, datasource.ErrConflict)
		equal(w, []weft.Code{weft.CodeOf(err)}, []weft.Code{weft.Conflict})
	}, servers.Postgres, servers.SQLite)
}

func TestSerializationFailureAtTheCommitIsAConflict(t *testing.T) {
	eachSQL(t, func(w *world) {
		count := w.exec("SELECT count(*) FROM notes")
		err := w.Serializable(w.ctx, steps(count, w.add(1), do(func() { w.run(call(w.Serializable, count, w.add(2))) })))
		if w.is(err, datasource.ErrConflict); errors.Is(err, datasource.ErrInDoubt) {
			w.Errorf("got %v, which is not in doubt", err)
		}
		w.holds(w.primary, 2)
	}, servers.Postgres)
}

func TestReadOnlyWorksWhereSQLiteBeginsImmediately(t *testing.T) {
	eachSQL(t, func(w *world) {
		for _, name := range []string{"sqlite", "sqlite3"} {
			w.run(call(w.through(name, "&_txlock=immediate"), call(w.ReadOnly, w.at("primary")), ignoring(nil, call(w.ReadOnly, w.add(1)))))
		}
		w.holds(w.primary)
	}, servers.SQLite)
}

// A wrapper hides a driver, as a tracing one does.
type wrapper struct {
	inner driver.Driver
	dsn   string
}

func (w wrapper) Connect(context.Context) (driver.Conn, error) { return w.Open(w.dsn) }
func (w wrapper) Open(dsn string) (driver.Conn, error)         { return w.inner.Open(dsn) }
func (w wrapper) Driver() driver.Driver                        { return w }

func TestReadOnlyIsEnforcedThroughAWrappedDriver(t *testing.T) {
	eachSQL(t, func(w *world) {
		db := servertest.Keep(sql.OpenDB(wrapper{w.primary.Driver(), w.primary.DSN}), nil)(w)
		w.must(w.db.Add(datasource.Source{Name: "traced", DB: db}))
		refused := ignoring(nil, call(w.ReadOnly, w.add(1)))
		w.run(call(w.on("traced"), call(w.ReadOnly, w.at("primary")), refused, refused, w.add(2)))
		w.holds(w.primary, 2)
	})
}

func TestSerializableReadIsServedThoughAStandbyRefusesIt(t *testing.T) {
	w, _ := streaming(t)
	w.must(w.OnReplica(w.ctx, func(ctx context.Context) error {
		return tx.Do(ctx, w.db, tx.Options{Isolation: tx.Serializable, ReadOnly: true}, w.at("primary"))
	}))
}

func TestConnectionToADemotedPrimaryIsReplaced(t *testing.T) {
	eachSQL(t, func(w *world) {
		w.primary.SetMaxOpenConns(1)
		for id, inside := range []method{w.Never, w.Required} {
			w.must(w.primary.Demote())
			w.fails(inside(w.ctx, w.add(id+1)))
			w.must(inside(w.ctx, w.add(id+1)))
		}
		w.holds(w.primary, 1, 2)
	}, servers.Postgres, servers.MySQL)
}

// A statement may wait for the connection while the one before it ends the transaction.
func TestNothingCommitsBesideAStatementThatRollsBack(t *testing.T) {
	eachSQL(t, func(w *world) {
		for range 20 {
			w.is(w.Required(w.ctx, func(ctx context.Context) error {
				var adding sync.WaitGroup
				for id := range 16 {
					adding.Go(func() { _ = w.add(id + 1)(ctx) })
					if id == 8 {
						adding.Go(func() { _ = w.exec("INSERT OR ROLLBACK INTO notes VALUES (0, 'twin')")(ctx) })
					}
				}
				adding.Wait()
				return nil
			}), datasource.ErrRolledBack)
			w.holds(w.primary)
		}
	}, servers.SQLite)
}

// Rows that have lent their bytes cannot be closed, or asked anything while that is tried.
func TestCancellationAmidRawBytesIsNoHang(t *testing.T) {
	eachSQL(t, func(w *world) {
		ctx, cancel := context.WithCancel(w.ctx)
		defer cancel()
		w.is(w.Required(ctx, func(ctx context.Context) error {
			rows, err := w.db.QueryContext(ctx, "SELECT body FROM notes")
			w.must(err)
			defer rows.Close()
			rows.Next()
			w.must(errors.Join(rows.Err(), rows.Scan(new(sql.RawBytes))))
			cancel()
			time.Sleep(50 * time.Millisecond) // nothing shows that database/sql has begun to close them
			added := make(chan error, 1)
			go func() { added <- w.add(1)(ctx) }()
			select {
			case err = <-added:
			case <-time.After(10 * time.Second):
				w.Error("the statement hangs")
			}
			return err
		}), context.Canceled)
	}, servers.SQLite)
}
