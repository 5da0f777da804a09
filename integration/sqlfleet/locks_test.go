package sqlfleet

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/sqlstore"
)

func TestItsLocksAreThoseOfLocks(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		whole, onlyLocks := must(lock.Of(node(t, use(db)))), must(lock.Of(node(t, sqlstore.Locks(sqlstore.Config{DB: db.DB, Dialect: db.Kind.Dialect(), Timeout: time.Minute}))))
		err := whole.Do(ann, lock.Config{Name: "n"}, func(context.Context) error {
			return onlyLocks.Do(ann, lock.Config{Name: "n"}, func(context.Context) error { return nil })
		})
		if !errors.Is(err, lock.ErrBusy) {
			t.Errorf("the second holder got %v", err)
		}
	})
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

func TestALockNameThatMySQLRefusesFailsNoOtherLock(t *testing.T) {
	db := emptyDatabase(t, servers.MySQL)
	narrow := *db
	narrow.DB = servertest.Keep(sql.Open("mysql", db.DSN+"&charset=utf8"))(t)
	app := node(t, use(&narrow))
	var failed atomic.Int64
	together(50, func(i int) {
		if i%25 == 0 {
			_ = lockOnce(app, fmt.Sprint("user-😀", i))
		} else if lockOnce(app, fmt.Sprint("user-", i)) != nil {
			failed.Add(1)
		}
	})
	if n := failed.Load(); n > 0 {
		t.Errorf("%d of 48 locks with ASCII names failed", n)
	}
}

func TestOneLockThatCannotBeStoredFailsNoOther(t *testing.T) {
	each(t, []servers.Kind{servers.MySQL}, func(t *testing.T, db *servers.Database) {
		locker := must(lock.Of(node(t, use(db))))
		var failure atomic.Pointer[error]
		together(50, func(i int) {
			if i%25 == 0 { // past the end of a TIMESTAMP
				_ = locker.Do(ann, lock.Config{Name: fmt.Sprint(i), AtMost: 100 * 365 * 24 * time.Hour}, noWork)
			} else if err := locker.Do(ann, lock.Config{Name: fmt.Sprint(i), AtMost: time.Hour}, noWork); err != nil {
				failure.Store(&err)
			}
		})
		if err := failure.Load(); err != nil {
			t.Errorf("an ordinary lock got: %v", *err)
		}
	})
}
