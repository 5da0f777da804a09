package sqlfleet

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/sqlstore"
)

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
		for range 8 {
			_ = node(t, use(db)).Stop(late) // as after requests that have used up the time
			eventually(t, "the pool is as it was", func() bool { return db.Stats().InUse == 0 && db.Stats().MaxOpenConnections == 5 })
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
