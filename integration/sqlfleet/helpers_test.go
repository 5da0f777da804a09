package sqlfleet

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"flag"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/store/sqlstore"
)

var (
	shared servertest.Shared
	ann    = weft.WithCaller(context.Background(), weft.Caller{User: "ann"})
)

func TestMain(m *testing.M) {
	// Most of these tests wait for polls and leases, and take little else.
	if parallel := flag.Lookup("test.parallel"); parallel != nil {
		_ = parallel.Value.Set("8") // the command line may set it again
	}
	defer shared.Close()
	m.Run()
}

// each runs a test on an empty database of each kind.
func each(t *testing.T, kinds []servers.Kind, test func(*testing.T, *servers.Database)) {
	t.Parallel()
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, servertest.Database(t, shared.Server(t, kind)))
		})
	}
}

var overTCP = []servers.Kind{servers.Postgres, servers.MySQL}

// use is patient, as the tests share a busy machine.
func use(db *servers.Database) weft.Option {
	return sqlstore.Use(sqlstore.Config{DB: db.DB, Dialect: db.Kind.Dialect(), Timeout: time.Minute})
}

func node(t testing.TB, store weft.Option) *weft.App {
	t.Helper()
	app, err := weft.New("shop", store, weft.WithLogger(slog.New(slog.NewTextHandler(t.Output(), nil))))
	check(t, err)
	t.Cleanup(func() { check(t, app.Stop(context.Background())) })
	check(t, app.Start(t.Context()))
	return app
}

// prices is a cache whose loads return what the test says.
type prices struct{ *cache.Cache[string, int] }

func pricesOf(app *weft.App) prices {
	return prices{must(cache.New[string, int](app, cache.Config{Name: "prices", TTL: time.Hour}))}
}

func (p prices) get(source int) int {
	return must(p.Get(ann, "tea", func(context.Context, string) (int, error) { return source, nil }))
}

// fill returns when the value is served from memory.
func (p prices) fill(t *testing.T, value int) {
	t.Helper()
	eventually(t, "the value is cached", func() bool { p.Evict(ann, "tea"); return p.get(value) == value && p.get(-1) == value })
}

// counted returns the database through a pool that counts its statements.
func counted(t *testing.T, db *servers.Database) (*servers.Database, *atomic.Int64) {
	c, other := &counter{driver: db.Driver(), dsn: db.DSN}, *db
	other.DB = servertest.Keep(sql.OpenDB(c), nil)(t)
	return &other, &c.statements
}

type counter struct {
	driver     driver.Driver
	dsn        string
	statements atomic.Int64
}

func (c *counter) Driver() driver.Driver { return c.driver }

func (c *counter) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.driver.Open(c.dsn)
	return countedConn{conn, c}, err
}

// A countedConn hides the driver's shortcuts, so that each statement is prepared.
type countedConn struct {
	driver.Conn
	*counter
}

func (c countedConn) Prepare(query string) (driver.Stmt, error) {
	c.statements.Add(1)
	return c.Conn.Prepare(query)
}

func count(db *servers.Database, from string) (n int) {
	err := db.QueryRowContext(ann, "SELECT count(*) FROM "+from).Scan(&n)
	return must(n, err)
}

func together(n int, call func(i int)) {
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { call(i) })
	}
	calls.Wait()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func emptyDatabase(t *testing.T, kind servers.Kind) *servers.Database {
	t.Parallel()
	return servertest.Database(t, shared.Server(t, kind))
}

func lockOnce(app *weft.App, name string) error {
	return must(lock.Of(app)).Do(ann, lock.Config{Name: name, AtMost: time.Hour}, noWork)
}

func noWork(context.Context) error { return nil }

// byDefault has the default timeout.
func byDefault(db *servers.Database) weft.Option {
	return sqlstore.Use(sqlstore.Config{DB: db.DB, Dialect: db.Kind.Dialect()})
}
