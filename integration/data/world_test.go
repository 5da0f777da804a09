package data

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/pgxsource"
	"github.com/weft/weft/wefttest"
)

var (
	shared  servertest.Shared
	errBody = errors.New("the body failed")
)

func TestMain(m *testing.M) {
	defer shared.Close()
	m.Run()
}

// A world is an App over three databases. Row 0 of each holds the source's name.
// Unless a test says otherwise the replica is not a true one, so that a row
// shows where a statement went.
type world struct {
	*testing.T
	calls
	ctx    context.Context
	server servers.Server
	app    *weft.App
	db     *datasource.DB
	pgx    *pgxsource.DB // or nil
	notes  *notes

	primary, replica, other *servers.Database
}

// each is eachSQL, and on PostgreSQL also runs the test through pgxsource.
func each(t *testing.T, test func(*world), kinds ...servers.Kind) {
	eachSQL(t, test, kinds...)
	if kinds == nil || slices.Contains(kinds, servers.Postgres) {
		t.Run("pgxsource", func(t *testing.T) { test(onPgx(t)) })
	}
}

func onPgx(t *testing.T) *world {
	w := newWorld(t, shared.Server(t, servers.Postgres))
	w.replica = w.database("replica")
	primary, replica, other := w.pgxPool(w.primary), w.pgxPool(w.replica), w.pgxPool(w.other)
	w.app = wefttest.New(w)
	var err error
	w.pgx, err = pgxsource.New(w.app,
		pgxsource.Source{Name: "primary", Pool: primary},
		pgxsource.Source{Name: "replica", Pool: replica, ReplicaOf: "primary"},
		pgxsource.Source{Name: "other", Pool: other})
	w.must(err)
	w.db, err = datasource.Of(w.app)
	w.must(err)
	w.notes = &notes{db: w.db, pgx: w.pgx}
	w.must(errors.Join(w.weave(w.app), w.notes.weave(w.app)))
	return w
}

func (w *world) pgxPool(db *servers.Database) *pgxpool.Pool {
	pool := servertest.PgxPool(w, db)
	w.Cleanup(func() {
		w.eventually("every pgx connection is given back", func() bool { return pool.Stat().AcquiredConns() == 0 })
	})
	return pool
}

// eachSQL runs a test on each of the given kinds of database, or on all.
func eachSQL(t *testing.T, test func(*world), kinds ...servers.Kind) {
	t.Parallel()
	if kinds == nil {
		kinds = servers.Kinds()
	}
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			w := newWorld(t, shared.Server(t, kind))
			w.replica = w.database("replica")
			w.start()
			test(w)
		})
	}
}

func newWorld(t *testing.T, s servers.Server) *world {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	w := &world{T: t, ctx: ctx, server: s}
	w.primary, w.other = w.database("primary"), w.database("other")
	return w
}

func (w *world) database(name string) *servers.Database {
	db := servertest.Database(w, w.server)
	w.must(execOn(db, "CREATE TABLE notes (id bigint PRIMARY KEY, body text NOT NULL)")(w.ctx))
	w.must(execOn(db, "INSERT INTO notes VALUES (0, '"+name+"')")(w.ctx))
	w.Cleanup(func() { w.eventually("every connection is given back", func() bool { return db.Stats().InUse == 0 }) })
	return db
}

func (w *world) start() {
	app := wefttest.New(w)
	w.app = app
	var err error
	w.db, err = datasource.New(app,
		datasource.Source{Name: "primary", DB: w.primary.DB},
		datasource.Source{Name: "replica", DB: w.replica.DB, ReplicaOf: "primary"},
		datasource.Source{Name: "other", DB: w.other.DB})
	w.must(err)
	w.notes = &notes{db: w.db}
	w.must(errors.Join(w.weave(app), w.notes.weave(app)))
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) is(err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got %v, want %v", err, want)
	}
}

func (w *world) fails(err error) {
	w.Helper()
	if err == nil || w.ctx.Err() != nil {
		w.Fatalf("got %v, want a prompt error", err)
	}
}

// eventually waits for something that real servers do in their own time.
func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("timed out waiting until %s", what)
		}
	}
}

// holds checks the ids that are committed in a database, past weft.
func (w *world) holds(db *servers.Database, want ...int) {
	w.Helper()
	rows, err := db.QueryContext(w.ctx, "SELECT id FROM notes WHERE id > 0 ORDER BY id")
	w.must(err)
	defer rows.Close()
	var got []int
	for rows.Next() {
		var id int
		w.must(rows.Scan(&id))
		got = append(got, id)
	}
	w.must(rows.Err())
	equal(w, got, want)
}

func equal[T comparable](w *world, got, want []T) {
	w.Helper()
	if !slices.Equal(got, want) {
		w.Fatalf("got %v, want %v", got, want)
	}
}

// The rest builds bodies out of steps.

func steps(all ...work) work {
	return func(ctx context.Context) error {
		for _, step := range all {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

// A method is an advised method that runs the body it is given.
type method = func(context.Context, work) error

func call(m method, body ...work) work {
	return func(ctx context.Context) error { return m(ctx, steps(body...)) }
}

func (w *world) on(name string) method {
	return func(ctx context.Context, body work) error { return w.On(ctx, name, body) }
}

func (w *world) run(all ...work) {
	w.Helper()
	w.must(steps(all...)(w.ctx))
}

func do(f func()) work { return func(context.Context) error { f(); return nil } }

func fail(context.Context) error { return errBody }

func explode(context.Context) error { panic(errBody) }

// ignoring goes on after a step that fails with want, or with any error if that is nil.
func ignoring(want error, step work) work {
	return func(ctx context.Context) error {
		if err := step(ctx); err == nil || want != nil && !errors.Is(err, want) {
			return fmt.Errorf("a step gave %q, want an error (%q)", fmt.Sprint(err), fmt.Sprint(want))
		}
		return nil
	}
}

// recovering goes on after a step that explodes.
func recovering(step work) work {
	return func(ctx context.Context) (err error) {
		defer func() {
			if got := recover(); got != any(errBody) {
				err = fmt.Errorf("recovered %v, want the body's panic", got)
			}
		}()
		return step(ctx)
	}
}

func as(tenant string, step work) work {
	return func(ctx context.Context) error { return step(weft.WithCaller(ctx, weft.Caller{Tenant: tenant})) }
}

// capture keeps the context for use after its method has returned.
func capture(into *context.Context) work {
	return func(ctx context.Context) error { *into = ctx; return nil }
}

func (w *world) exec(statement string) work {
	return func(ctx context.Context) error {
		if w.pgx != nil {
			_, err := w.pgx.Exec(ctx, statement)
			return err
		}
		_, err := w.db.ExecContext(ctx, statement)
		return err
	}
}

func execOn(db *servers.Database, statement string) work {
	return func(ctx context.Context) error {
		_, err := db.ExecContext(ctx, statement)
		return err
	}
}

func (w *world) add(id int) work {
	return w.exec(fmt.Sprintf("INSERT INTO notes VALUES (%d, 'note')", id))
}

func (w *world) set(body string) work {
	return w.exec("UPDATE notes SET body = '" + body + "' WHERE id = 0")
}

// A getter reads a row's body.
type getter = func(context.Context, int) (string, error)

func gets(get getter, id int, want string) work {
	return func(ctx context.Context) error {
		got, err := get(ctx, id)
		if err == nil && got != want {
			return fmt.Errorf("row %d is %q, want %q", id, got, want)
		}
		return err
	}
}

// at checks row 0, past the cache.
func (w *world) at(want string) work { return gets(w.notes.read, 0, want) }

// hooks adds one of each kind, which write to the log.
func hooks(log *[]string, name string) work {
	return func(ctx context.Context) error {
		weft.AfterCommit(ctx, func(context.Context) { *log = append(*log, name+" committed") })
		weft.AfterRollback(ctx, func(context.Context) { *log = append(*log, name+" rolled back") })
		return nil
	}
}

// later runs a step as a hook, and keeps its error.
func later(when func(context.Context, func(context.Context)), err *error, step work) work {
	return func(ctx context.Context) error {
		*err = errors.New("the hook has not run")
		when(ctx, func(ctx context.Context) {
			ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
			defer cancel()
			*err = step(ctx)
		})
		return nil
	}
}
