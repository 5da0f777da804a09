package receipts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/pgxsource"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/sqlstore"
)

var (
	shared    servertest.Shared
	errBody   = errors.New("the body failed")
	ann       = weft.WithCaller(context.Background(), weft.Caller{User: "ann"})
	networked = []servers.Kind{servers.Postgres, servers.MySQL}
)

func TestMain(m *testing.M) {
	// Most of these tests wait for leases, and take little else.
	if parallel := flag.Lookup("test.parallel"); parallel != nil {
		_ = parallel.Value.Set("16") // the command line may set it again
	}
	defer shared.Close()
	m.Run()
}

// A world is one service's database, which its nodes share.
type world struct {
	*testing.T
	name  string
	db    *servers.Database
	onPgx bool // its nodes use pgxsource
	// beforeWrite, if set, can fail a batch on its way to the audit table.
	beforeWrite atomic.Pointer[func([]audit.Record) error]
}

// each is eachSQL, and on PostgreSQL also runs the test through pgxsource.
func each(t *testing.T, test func(*world), kinds ...servers.Kind) {
	eachSQL(t, test, kinds...)
	if kinds == nil || slices.Contains(kinds, servers.Postgres) {
		t.Run("pgxsource", func(t *testing.T) {
			w := newWorld(t, servers.Postgres)
			w.onPgx = true
			test(w)
		})
	}
}

// eachSQL runs a test on each of the given kinds of database, or on all.
func eachSQL(t *testing.T, test func(*world), kinds ...servers.Kind) {
	t.Parallel()
	if kinds == nil {
		kinds = servers.Kinds()
	}
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) { test(newWorld(t, kind)) })
	}
}

func newWorld(t *testing.T, kind servers.Kind) *world {
	t.Parallel()
	w := &world{T: t, name: "bank-" + rand.Text(), db: servertest.Database(t, shared.Server(t, kind))}
	w.exec("CREATE TABLE payments (token varchar(64) NOT NULL, cents int NOT NULL)")
	w.must(must(sqlstore.NewAudit(sqlstore.Config{DB: w.db.DB, Dialect: kind.Dialect()}, w.name)).SetUp(t.Context()))
	return w
}

// A node is one App.
type node struct {
	*bank
	app   *weft.App
	trail *audit.Trail
}

type settings struct {
	name, dir   string
	store       weft.Option
	source      datasource.Source
	pgxPool     *pgxpool.Pool // replaces the source's DB
	others      []datasource.Source
	auditPool   *sql.DB
	dialect     dialect.Dialect
	logger      *slog.Logger
	beforeWrite func([]audit.Record) error
	afterWrite  func()
}

func newNode(s settings) (n node, err error) {
	table := must(sqlstore.NewAudit(sqlstore.Config{DB: s.auditPool, Dialect: s.dialect}, s.name))
	sink := audit.SinkFunc(func(ctx context.Context, batch []audit.Record) error {
		if err := s.beforeWrite(batch); err != nil {
			return err
		}
		defer s.afterWrite()
		return table.Write(ctx, batch)
	})
	n = node{bank: &bank{}}
	if n.app, err = weft.New(s.name, s.store, weft.WithLogger(s.logger), weft.WithMetrics(), audit.Use(audit.Config{Dir: s.dir, Sink: sink})); err != nil {
		return n, err
	}
	if s.pgxPool != nil {
		n.pgx = must(pgxsource.New(n.app, pgxsource.Source{Name: s.source.Name, Pool: s.pgxPool, NoReceipts: s.source.NoReceipts}))
	} else {
		must(datasource.New(n.app, append([]datasource.Source{s.source}, s.others...)...))
	}
	n.db, n.trail = must(datasource.Of(n.app)), must(audit.Of(n.app))
	return n, errors.Join(n.weave(n.app), n.app.Start(context.Background()))
}

func (w *world) settings(changes ...func(*settings)) settings {
	s := settings{
		name: w.name, dir: w.TempDir(), store: memstore.Use(), auditPool: w.db.DB, dialect: w.db.Kind.Dialect(),
		source:     datasource.Source{Name: "main", DB: servertest.Keep(w.db.Reopen())(w).DB},
		logger:     slog.New(slog.NewTextHandler(w.Output(), nil)),
		afterWrite: func() {},
		beforeWrite: func(batch []audit.Record) error {
			if check := w.beforeWrite.Load(); check != nil {
				return (*check)(batch)
			}
			return nil
		},
	}
	if w.onPgx {
		s.pgxPool = servertest.PgxPool(w, w.db)
	}
	for _, change := range changes {
		change(&s)
	}
	return s
}

// node starts one that has a store of its own, unless a change gives it another. To it, the
// store has then forgotten all that other nodes did.
func (w *world) node(changes ...func(*settings)) node {
	w.Helper()
	n, err := newNode(w.settings(changes...))
	w.must(err)
	w.Cleanup(func() { w.must(n.app.Stop(context.Background())) })
	return n
}

func onRedis(url string) func(*settings) {
	return func(s *settings) { s.store = redisstore.Use(url, redisstore.Timeout(5*time.Second)) }
}

func (w *world) redis() func(*settings) { return onRedis(shared.Redis(w).URL()) }

// viaProxy returns a proxy for the database, and the change that makes a node's datasource use it.
func (w *world) viaProxy() (*servers.Proxy, func(*settings)) {
	proxy := servertest.Proxy(w, w.db.Addr)
	return proxy, func(s *settings) {
		db := servertest.Keep(w.db.Via(proxy.Addr()))(w)
		if s.source.DB = db.DB; w.onPgx {
			s.pgxPool = servertest.PgxPool(w, db)
		}
	}
}

func (w *world) exec(statement string) {
	w.Helper()
	_, err := w.db.ExecContext(w.Context(), statement)
	w.must(err)
}

func (w *world) count(from string) (n int) {
	w.Helper()
	w.must(w.db.QueryRowContext(w.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func (w *world) payments(token string) int { return w.count("payments WHERE token = '" + token + "'") }

// records counts the audit rows about a token.
func (w *world) records(token string, status audit.Status) int {
	return w.count(fmt.Sprintf(`weft_audit WHERE status = %d AND args LIKE '%%"%s"%%'`, status, token))
}

// once checks that a token has one payment, and then one record of success.
func (w *world) once(n node, token string) {
	w.Helper()
	w.flush(n)
	if rows, records := w.payments(token), w.records(token, audit.StatusSuccess); rows != 1 || records != 1 {
		w.Errorf("%s has %d payments and %d records of success, want one of each", token, rows, records)
	}
}

func (w *world) flush(n node) {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
	defer cancel()
	w.must(n.trail.Flush(ctx))
}

func (w *world) must(err error) { w.Helper(); w.is(err, nil) }

func (w *world) is(err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got %v, want %v", err, want)
	}
}

// gives returns a check that a payment has succeeded with the given balance.
func (w *world) gives(balance int) func(payment, error) {
	return func(got payment, err error) {
		w.Helper()
		if err != nil || got.Balance != balance {
			w.Fatalf("got %+v and %v, want the balance %d", got, err, balance)
		}
	}
}

func (w *world) fails(want error) func(payment, error) {
	return func(_ payment, err error) { w.Helper(); w.is(err, want) }
}

func equal[T comparable](w *world, got, want T) {
	w.Helper()
	if got != want {
		w.Fatalf("got %v, want %v", got, want)
	}
}

// eventually waits for something that real servers do in their own time.
func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("timed out waiting until %s", what)
		}
	}
}

func (w *world) seesBalance(n node, want int) {
	w.Helper()
	w.eventually(fmt.Sprint("the cache serves ", want), func() bool { return must(n.Balance(ann)) == want })
}

func fail(context.Context) error { return errBody }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
