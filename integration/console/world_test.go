package console

import (
	"context"
	"database/sql"
	"log/slog"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/console"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/scope"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/sqlstore"
)

const prefix = "/ops/weft/"

// A world is a running shop on SQLite, with its console.
type world struct {
	app     *weft.App
	users   *Users
	orders  *Orders
	primary *sql.DB
	trail   *audit.Trail
	records *sqlstore.Audit
	console http.Handler
}

func openDB(t *testing.T, name string) *sql.DB {
	db := must(sql.Open("sqlite", filepath.Join(t.TempDir(), name)+"?_pragma=journal_mode(wal)&_pragma=synchronous(off)&_pragma=busy_timeout(60000)"))
	t.Cleanup(func() { db.Close() })
	return db
}

func newWorld(t *testing.T, work body) *world {
	t.Helper()
	return newNode(t, "shop-1", work, memstore.Use())
}

func newNode(t *testing.T, name string, work body, stores ...weft.Option) *world {
	t.Helper()
	open := func(name string) *sql.DB { return openDB(t, name) }
	w := &world{primary: open("shop.db")}
	reports := open("reports.db")
	w.records = must(sqlstore.NewAudit(sqlstore.Config{DB: open("audit.db"), Dialect: dialect.SQLite}, "shop"))
	w.app = must(weft.New("shop", weft.WithMetrics(), weft.WithLogger(slog.New(slog.DiscardHandler)), weft.Options(stores...),
		scope.Use(scope.Everyone(scope.OwnDeptBelow, 10)), audit.Use(audit.Config{Dir: t.TempDir(), Sink: w.records})))
	t.Cleanup(func() { check(t, w.app.Stop(context.Background())) })
	must(datasource.New(w.app, datasource.Source{Name: "main", DB: w.primary}, datasource.Source{Name: "reports", DB: reports}))
	w.trail = must(audit.Of(w.app))
	var err error
	w.users, w.orders, err = newShop(w.app, work)
	check(t, err)
	login := must(console.BasicAuth(console.Account{Name: "ops", Password: "open-sesame"}))
	w.console = must(console.New(w.app, console.Config{Authorize: login, Prefix: prefix, Node: name, Zone: time.FixedZone("", 8*3600)}))
	check(t, w.app.Start(t.Context()))
	return w
}

// eventually waits for what nodes do in the background.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
