package oracle

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/scope"
)

// patience ends a request that is stuck.
const patience = time.Minute

// A world is the nodes of one service, on databases of their own.
type world struct {
	nodes  []*Service
	counts *counts
	called sync.Map // the cached calls that each caller has made
}

func newWorld(t *testing.T, p program, store weft.Option, nodes int, cached bool) *world {
	w, name := &world{counts: new(counts)}, "oracle-"+rand.Text()
	sources := []datasource.Source{newSource(t, "main"), newSource(t, "archive")}
	for range nodes {
		app, err := weft.New(name, store,
			weft.WithLogger(slog.New(slog.DiscardHandler)),
			scope.Use(directory{}),
			async.WithPropagator(propagate),
			audit.Use(audit.Config{Dir: t.TempDir(), Sink: audit.LogSink(slog.New(slog.DiscardHandler))}))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := app.Stop(context.Background()); err != nil {
				t.Error(err)
			}
		})
		s := &Service{views: p.views, cached: cached}
		// What a node keeps or loads by itself may be a second behind another node's write.
		if nodes == 1 {
			s.local, s.refresh = true, time.Millisecond
		}
		var dbErr, schedulerErr error
		s.db, dbErr = datasource.New(app, sources...)
		s.scheduler, schedulerErr = schedule.Of(app)
		if err := errors.Join(dbErr, schedulerErr, s.weave(app), app.Start(t.Context())); err != nil {
			t.Fatal(err)
		}
		w.nodes = append(w.nodes, s)
	}
	return w
}

// newSource returns a database in which each tenant has one secret row and lacks another.
func newSource(t *testing.T, name string) datasource.Source {
	db := servertest.Database(t, shared.Server(t, servers.SQLite))
	db.SetMaxIdleConns(8)
	statements := "CREATE TABLE docs (tenant, id, secret, text, PRIMARY KEY (tenant, id));"
	for _, tenant := range tenants {
		for id := range rowCount - 1 {
			statements += fmt.Sprintf("INSERT INTO docs VALUES ('%s', %d, %t, '%s@%[1]s');", tenant, id, id == 0, name)
		}
	}
	if _, err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
	// A claim would make a reader SQLite's one writer, while the test holds it in a load.
	return datasource.Source{Name: name, DB: db.DB, NoReceipts: true}
}

// An answer is all that a request's caller can see.
type answer struct {
	printed string
	err     error
	panic   any
}

func (a answer) String() string {
	switch {
	case a.panic != nil:
		return fmt.Sprint("panic: ", a.panic)
	case a.err != nil:
		return a.printed + " error " + describe(a.err)
	}
	return a.printed
}

var errOutage = errors.New("a transient fault")

// serve runs a request, and reports whether its fault happened. A pause that is not
// nil is called just before that point.
func (w *world) serve(ctx context.Context, r request, pause func()) (a answer, faulted bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var (
		loads  atomic.Int32
		struck atomic.Bool
	)
	onLoad := func() error {
		if int(loads.Add(1)) != r.nth {
			return nil
		}
		if pause != nil {
			pause()
		}
		struck.Store(r.fault != noFault)
		switch r.fault {
		case cancelled:
			cancel()
		case panicked:
			panic(errOutage)
		case outage:
			return errOutage
		}
		return nil
	}
	ctx = context.WithValue(ctx, onLoadKey{}, onLoad)
	ctx = context.WithValue(ctx, cancelKey{}, cancel)
	ctx = context.WithValue(ctx, watcherKey{}, watcher{w, r.caller.name})
	defer func() { a.panic, faulted = recover(), struck.Load() }()
	a.printed, a.err = r.script.run(r.caller.enter(ctx, r.tenant), w.nodes[r.node%len(w.nodes)])
	return a, struck.Load()
}
