package cache_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/internal/fixture"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

type user = fixture.User

var errDown = errors.New("the database is down")

// A database logs its reads. Its hooks run after the rows are read or written.
type database struct {
	afterRead, afterReadMany, afterWrite func(ctx context.Context, ids ...int) error

	mu    sync.Mutex
	rows  map[int]user
	reads []string
}

func newDatabase(names ...string) *database {
	pass := func(context.Context, ...int) error { return nil }
	d := &database{rows: map[int]user{}, afterRead: pass, afterReadMany: pass, afterWrite: pass}
	for i, name := range names {
		d.rows[i+1] = user{ID: i + 1, Name: name}
	}
	return d
}

func (d *database) find(read any, ids ...int) map[int]user {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.reads = append(d.reads, fmt.Sprint(read))
	found := map[int]user{}
	for _, id := range ids {
		if row, ok := d.rows[id]; ok {
			found[id] = row
		}
	}
	return found
}

func (d *database) Read(ctx context.Context, id int) (user, error) {
	row, ok := d.find(id, id)[id]
	if !ok {
		return row, sql.ErrNoRows
	}
	return row, d.afterRead(ctx, id)
}

func (d *database) ReadMany(ctx context.Context, ids []int) (map[int]user, error) {
	return d.find(ids, ids...), d.afterReadMany(ctx, ids...)
}

func (d *database) Write(ctx context.Context, row user) error {
	d.mu.Lock()
	d.rows[row.ID] = row
	d.mu.Unlock()
	return d.afterWrite(ctx, row.ID)
}

// wantReads checks the reads since it was last called.
func (d *database) wantReads(t *testing.T, want string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	equal(t, strings.Join(d.reads, " "), want)
	d.reads = nil
}

// withUsers runs a test on a fake clock, with users 1 to 4.
func withUsers(t *testing.T, test func(*testing.T, *fixture.Users, *database)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		db := newDatabase("ann", "bob", "cy", "di")
		test(t, must(fixture.NewUsers(wefttest.New(t), db)), db)
	})
}

func newCache[V any](t *testing.T, c cache.Config) *cache.Cache[int, V] {
	t.Helper()
	c.Name = "c"
	return must(cache.New[int, V](wefttest.New(t), c))
}

var hour = cache.Config{TTL: time.Hour}

// counter returns a loader that gives 1, 2, 3 and so on.
func counter() func(context.Context, int) (int, error) {
	var n atomic.Int32
	return func(context.Context, int) (int, error) { return int(n.Add(1)), nil }
}

// weave does what generated code does, for options that no fixture could hold.
func weave[A, R, O any](app *weft.App, name string, aspect func(*weft.Site, O) error, o O, body weft.Func[A, R]) (weft.Func[A, R], error) {
	w := weftgen.NewWeaver(new(database), app, weft.WithInstance("only"))
	m := weftgen.NewSite(w, name, weftgen.Wrap[A, R], body)
	if w.Begin("cache", cache.Stage, "") {
		w.End(aspect(m, o))
	}
	var chain weftgen.Chain[weft.Func[A, R]]
	chain.Bind(w)
	err := w.Finish()
	return chain.Func(name), err
}

func tenant(ctx context.Context, name string) context.Context {
	return weft.WithCaller(ctx, weft.Caller{Tenant: name})
}

func slowly(d time.Duration) func(context.Context, ...int) error {
	return func(context.Context, ...int) error { time.Sleep(d); return nil }
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func second[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}
