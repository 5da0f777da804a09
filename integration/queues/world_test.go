package queues

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/asynqjob"
	"github.com/weft/weft/job/riverjob"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/sqlstore"
)

var (
	shared  servertest.Shared
	errBody = errors.New("the body failed")
	ann     = weft.WithCaller(context.Background(), weft.Caller{User: "ann"})
)

func TestMain(m *testing.M) {
	// Most of these tests wait for leases, and take little else.
	if parallel := flag.Lookup("test.parallel"); parallel != nil {
		_ = parallel.Value.Set("16") // the command line may set it again
	}
	defer shared.Close()
	m.Run()
}

// A place is all that a node needs, in any process. Without Redis, the jobs are in River.
type place struct {
	Name, DSN, Redis string
	Kind             servers.Kind
	Lease            time.Duration
}

// A world is one service's servers.
type world struct {
	*testing.T
	place
	db *servers.Database
}

// each runs a test on River with PostgreSQL and with SQLite, and on asynq beside MySQL.
func each(t *testing.T, test func(*world)) {
	t.Parallel()
	for _, kind := range servers.Kinds() {
		t.Run(string(kind), func(t *testing.T) { test(newWorld(t, kind)) })
	}
}

func newWorld(t *testing.T, kind servers.Kind) *world {
	t.Parallel()
	w := &world{T: t, db: servertest.Database(t, shared.Server(t, kind))}
	if w.place = (place{Name: "shop-" + rand.Text(), DSN: w.db.DSN, Kind: kind}); kind == servers.MySQL {
		w.Redis = shared.Redis(t).URL()
	}
	must(w.db.Exec("CREATE TABLE effects (what varchar(64) NOT NULL, ref varchar(64) NOT NULL)"))
	w.must(must(sqlstore.NewAudit(sqlstore.Config{DB: w.db.DB, Dialect: kind.Dialect()}, w.Name)).SetUp(t.Context()))
	return w
}

type node struct {
	*shop
	app  *weft.App
	jobs *job.Client
	pool *sql.DB
}

type hook = func(ctx context.Context, step string) error

// A watched engine calls the hook around each Put, before each Stamp, and after each attempt.
type watched struct {
	job.Engine
	hook hook
}

func (e watched) Put(ctx context.Context, messages []job.Message) error {
	if err := e.hook(ctx, "before the delivery"); err != nil {
		return err
	}
	return errors.Join(e.Engine.Put(ctx, messages), e.hook(ctx, "after the delivery"))
}

func (e watched) Stamp(ctx context.Context, key string, n int64) (int64, error) {
	if err := e.hook(ctx, "stamp"); err != nil {
		return 0, err
	}
	return e.Engine.Stamp(ctx, key, n)
}

func (e watched) Work(plan job.Plan) (func(context.Context) error, error) {
	run := plan.Run
	plan.Run = func(ctx context.Context, name string, payload []byte, attempt int) job.Result {
		result := run(ctx, name, payload, attempt)
		if e.hook(ctx, "after the run") != nil {
			return job.Result{Next: job.Repeat}
		}
		return result
	}
	return e.Engine.Work(plan)
}

// start returns a running node. Its hook may be nil.
func (p place) start(logger *slog.Logger, h hook, options ...weft.Option) node {
	if h == nil {
		h = func(context.Context, string) error { return nil }
	}
	n := node{shop: &shop{hook: h}, pool: must(sql.Open(p.Kind.Driver(), p.DSN))}
	engine := func(app *weft.App) error {
		if p.Redis != "" {
			return job.UseEngine(watched{must(asynqjob.New(app, asynqjob.Config{URL: p.Redis})), h})(app)
		}
		return job.UseEngine(watched{must(riverjob.New(app, riverjob.Config{DB: n.pool, Dialect: p.Kind.Dialect(), Lease: p.Lease})), h})(app)
	}
	sink := must(sqlstore.NewAudit(sqlstore.Config{DB: n.pool, Dialect: p.Kind.Dialect()}, p.Name))
	n.app = must(weft.New(p.Name, memstore.Use(), weft.WithLogger(logger), engine, audit.Use(audit.Config{Sink: sink}), weft.Options(options...)))
	n.db, n.jobs = must(datasource.New(n.app, datasource.Source{Name: "main", DB: n.pool})), must(job.Of(n.app))
	return must(n, errors.Join(n.weave(n.app), n.app.Start(context.Background())))
}

func (w *world) node(h hook, options ...weft.Option) node {
	n := w.start(slog.New(slog.NewTextHandler(w.Output(), nil)), h, options...)
	w.Cleanup(func() { w.must(errors.Join(n.app.Stop(context.Background()), n.pool.Close())) })
	return n
}

func (w *world) count(from string) (n int) {
	w.Helper()
	w.must(w.db.QueryRowContext(w.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func (w *world) effects(what string) int { return w.count("effects WHERE what = '" + what + "'") }

func (w *world) stored(n node, state job.State) (count int64) {
	for _, q := range must(n.jobs.Queues(w.Context())) {
		count += q.Jobs[state]
	}
	return count
}

// settle waits until all that is committed has been delivered, and all that is due has run.
func (w *world) settle(n node) {
	w.Helper()
	w.must(receipt.Of(n.app).Flush(w.Context(), nil))
	w.eventually("no job is left", func() bool {
		var left int64
		for _, q := range must(n.jobs.Queues(w.Context())) {
			left += q.Jobs[job.Delayed] + q.Jobs[job.Ready] + q.Jobs[job.Running] + q.Jobs[job.Failed]
		}
		return left == 0
	})
	w.must(must(audit.Of(n.app)).Flush(w.Context()))
}

// confirmed checks how many jobs have had their effect, each with one record of success.
func (w *world) confirmed(n node, want int) {
	w.Helper()
	w.settle(n)
	if effects, records := w.effects("confirmed"), w.count(fmt.Sprint("weft_audit WHERE status = ", int(audit.StatusSuccess))); effects != want || records != want {
		w.Errorf("there are %d effects and %d records of success, want %d", effects, records, want)
	}
}

func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("timed out waiting until %s", what)
		}
	}
}

func (w *world) must(err error) { w.Helper(); w.is(err, nil) }

func (w *world) is(err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got %v, want %v", err, want)
	}
}

func equal[T comparable](w *world, got, want T) {
	w.Helper()
	if got != want {
		w.Fatalf("got %v, want %v", got, want)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
