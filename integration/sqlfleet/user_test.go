package sqlfleet

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/sqlstore"
)

func emptyDatabase(t *testing.T, kind servers.Kind) *servers.Database {
	t.Parallel()
	return servertest.Database(t, shared.Server(t, kind))
}

func lockOnce(app *weft.App, name string) error {
	return must(lock.Of(app)).Do(ann, lock.Config{Name: name}, func(context.Context) error { return nil })
}

func TestTheStoreGetsItsConnectionBackFromABusyPool(t *testing.T) {
	db := emptyDatabase(t, servers.Postgres)
	pool := servertest.Keep(db.Reopen())(t)
	pool.SetMaxOpenConns(1)
	app := node(t, sqlstore.Use(sqlstore.Config{DB: pool.DB, Dialect: dialect.Postgres}))
	check(t, lockOnce(app, "before"))

	// One transaction has the application's connection, and another waits for it.
	ctx, cancel := context.WithCancel(t.Context())
	var waiter sync.WaitGroup
	defer waiter.Wait()
	defer cancel()
	var busy int
	check(t, must(pool.BeginTx(ctx, nil)).QueryRowContext(ctx, "SELECT pg_backend_pid()").Scan(&busy))
	waits := pool.Stats().WaitCount
	waiter.Go(func() { _, _ = pool.BeginTx(ctx, nil) }) // the context's end rolls it back
	eventually(t, "a transaction waits", func() bool { return pool.Stats().WaitCount > waits })
	check(t, lockOnce(app, "while the pool is full"))

	must(db.ExecContext(ctx, `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
		WHERE datname = current_database() AND pid NOT IN (pg_backend_pid(), $1)`, busy))
	_ = lockOnce(app, "this may find the connection dead")
	if err := lockOnce(app, "after"); err != nil {
		t.Errorf("the database is up, but a transaction has taken the store's connection: %v", err)
	}
}

func TestALockNameThatMySQLRefusesFailsNoOtherLock(t *testing.T) {
	db := emptyDatabase(t, servers.MySQL)
	narrow := *db
	narrow.DB = servertest.Keep(sql.Open("mysql", db.DSN+"&charset=utf8"))(t)
	app := node(t, use(&narrow))
	var failed atomic.Int64
	together(200, func(i int) {
		if i%10 == 0 {
			_ = lockOnce(app, fmt.Sprint("user-😀", i))
		} else if lockOnce(app, fmt.Sprint("user-", i)) != nil {
			failed.Add(1)
		}
	})
	if n := failed.Load(); n > 0 {
		t.Errorf("%d of 180 locks with ASCII names failed", n)
	}
	if err := lockOnce(app, "user-😀"); err != nil {
		t.Errorf("a name with an emoji: %v", err)
	}
}

func TestLockNamesThatDifferByATrailingSpaceAreTwoLocks(t *testing.T) {
	each(t, servers.Kinds(), func(t *testing.T, db *servers.Database) {
		app := node(t, use(db))
		check(t, must(lock.Of(app)).Do(ann, lock.Config{Name: "x"}, func(context.Context) error { return lockOnce(app, "x ") }))
	})
}

func TestNewCreatesEveryTable(t *testing.T) {
	each(t, overTCP, func(t *testing.T, db *servers.Database) {
		node(t, use(db))
		for _, table := range []string{"weft_state", "weft_eviction", "shedlock", "weft_mark"} {
			if _, err := db.ExecContext(ann, "SELECT count(*) FROM "+table); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestAnAccountThatCannotUseATableFailsNew(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{
		"no lock table": "DROP TABLE shedlock",
		"cannot evict":  "REVOKE INSERT ON weft_eviction FROM %[1]s",
		"cannot count":  "REVOKE UPDATE ON weft_state FROM %[1]s",
	} {
		t.Run(name, func(t *testing.T) {
			db := emptyDatabase(t, servers.Postgres)
			must(db.ExecContext(ann, must(sqlstore.Schema(dialect.Postgres))))
			must(db.ExecContext(ann, fmt.Sprintf(`CREATE USER %[1]s PASSWORD 'p'; REVOKE CREATE ON SCHEMA public FROM PUBLIC;
				GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO %[1]s;`+change, db.Name)))
			limited := *db
			limited.DB = servertest.Keep(sql.Open("pgx", regexp.MustCompile("//.*@").ReplaceAllString(db.DSN, "//"+db.Name+":p@")))(t)
			if app, err := weft.New("shop", use(&limited)); err == nil {
				t.Error("New succeeded")
				check(t, app.Stop(t.Context()))
			}
		})
	}
}

func TestAPgxPoolOfOneIsRefusedOrStaysUsable(t *testing.T) {
	config := must(pgxpool.ParseConfig(emptyDatabase(t, servers.Postgres).DSN))
	config.MaxConns = 1
	pool := must(pgxpool.NewWithConfig(t.Context(), config))
	t.Cleanup(pool.Close)
	app, err := weft.New("shop", sqlstore.Use(sqlstore.Config{DB: servertest.Keep(stdlib.OpenDBFromPool(pool), nil)(t), Dialect: dialect.Postgres}))
	if err != nil {
		if !strings.Contains(err.Error(), "MaxConns") {
			t.Errorf("the error does not name MaxConns: %v", err)
		}
		return
	}
	defer func() { check(t, app.Stop(t.Context())) }()
	check(t, lockOnce(app, "x"))
	if pool.Stat().AcquiredConns() == 1 {
		t.Error("New succeeded, and the store keeps the only connection, so each query of the application waits for ever")
	}
}

// Without default_query_exec_mode=exec, pgx's prepared statements clash behind PgBouncer.
func TestPostgreSQLBehindPgBouncerIsNotCalledAnotherDatabase(t *testing.T) {
	db := emptyDatabase(t, servers.Postgres)
	bouncer := servertest.Keep(servers.StartBouncer(db, 1))(t)
	for range 2 {
		app := must(weft.New("shop"))
		must(datasource.New(app, datasource.Source{Name: "primary", DB: servertest.Keep(db.Via(bouncer.Addr()))(t).DB}))
		if err := app.Start(t.Context()); err != nil && strings.Contains(err.Error(), "is not PostgreSQL") {
			t.Error(err)
		}
		check(t, app.Stop(t.Context()))
	}
}

func TestTheSecondSQLiteFileIsAsPrivateAsTheFirst(t *testing.T) {
	db := emptyDatabase(t, servers.SQLite)
	var path string
	check(t, db.QueryRowContext(ann, "SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&path))
	check(t, os.Chmod(path, 0o600))
	node(t, use(db))
	if mode := must(os.Stat(path + "-weft")).Mode().Perm(); mode != 0o600 {
		t.Errorf("the file with evicted keys and lock names has mode %o, and the database 600", mode)
	}
}
