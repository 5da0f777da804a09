package receipt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/txn"
)

// maxParallel bounds the tables that are set up, or closed, at once.
const maxParallel = 16

// An Outbox delivers the receipts of one App. It is safe for concurrent use.
type Outbox struct {
	app       *weft.App
	joined    sync.Once
	published sync.Once
	workers   tasks.Group
	route     atomic.Pointer[func(context.Context) *Table]
	draining  atomic.Bool
	waiters   atomic.Int32 // callers who wait for the queues, so that batches do not linger
	delivered *weft.Counter

	mu        sync.Mutex
	namespace string
	started   bool
	tables    map[string]*Table
	queues    map[string]*queue // by kind
}

// Of returns the App's Outbox.
func Of(app *weft.App) *Outbox {
	o := weft.Ensure(app, "", &Outbox{app: app, namespace: app.Name(), tables: map[string]*Table{}, queues: map[string]*queue{}})
	o.joined.Do(func() {
		// These fail only if the App has stopped. Of two hooks, the first runs even if it never starts.
		_ = app.AddHook(context.Background(), weft.Hook{Name: "receipts", Drain: o.drain, Stop: o.stop})
		_ = app.AddHook(context.Background(), weft.Hook{Name: "receipts", Start: o.start})
	})
	return o
}

// Namespace keeps the App's receipts apart from those of other Apps with its name, as
// tests that share a database need. The default is that name.
func Namespace(name string) weft.Option {
	return func(app *weft.App) error {
		o := Of(app)
		o.mu.Lock()
		defer o.mu.Unlock()
		if name == "" || len(name) > maxNamespace || len(o.tables) > 0 {
			return fmt.Errorf("receipt: Namespace needs 1 to %d bytes, and must be passed to weft.New", maxNamespace)
		}
		o.namespace = name
		return nil
	}
}

// A Deliverer delivers entries of one kind, and returns nil only when all are safe. It must
// return when ctx ends. Entries can come again, in any order and on any node.
//
// After an error they are tried again every few seconds. If it wraps [ErrRefused], they
// are tried in smaller parts, and one that is refused alone waits for up to a minute.
type Deliverer func(ctx context.Context, entries [][]byte) error

// ErrRefused says that some entry cannot be delivered because of what it holds.
var ErrRefused = errors.New("the entry is refused")

// Handle sets the Deliverer of a kind. End the kind's name with the version of its format.
func (o *Outbox) Handle(kind string, deliver Deliverer) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case kind == "" || deliver == nil:
		return errors.New("receipt: Handle needs the name of a kind, and a function that delivers it")
	case o.queues[kind] != nil:
		return fmt.Errorf("receipt: the kind %q has a Deliverer already; call Handle once for each kind", kind)
	}
	o.queues[kind] = &queue{outbox: o, deliver: deliver}
	return nil
}

// In returns the receipt of a transaction, or nil if it can have none for this App.
func (o *Outbox) In(tx *txn.Outcome) *Receipt {
	if holder, ok := tx.Handle().(Holder); ok {
		if r := holder.Receipt(); r != nil && r.table.outbox == o {
			return r
		}
	}
	return nil
}

// SetRoute sets the function that [Outbox.TableFor] calls. It is for a data layer.
func (o *Outbox) SetRoute(route func(context.Context) *Table) { o.route.Store(&route) }

// TableFor returns the table of the database that ctx is routed to, or nil.
func (o *Outbox) TableFor(ctx context.Context) *Table {
	if route := o.route.Load(); route != nil {
		return (*route)(ctx)
	}
	return nil
}

func (o *Outbox) all() []*Table {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Values(o.tables))
}

// each calls do for all tables, and joins the errors.
func (o *Outbox) each(do func(*Table) error) error {
	tables := o.all()
	errs, slots := make([]error, len(tables)), make(chan struct{}, maxParallel)
	var running sync.WaitGroup
	for i, t := range tables {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			errs[i] = do(t)
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

func (o *Outbox) start(ctx context.Context) error {
	o.mu.Lock()
	o.started = true
	o.mu.Unlock()
	return o.each(func(t *Table) error { return t.start(ctx) })
}

// drain stops taking rows from other nodes. It also settles the commits in doubt, while the
// components that wait for them are still running.
func (o *Outbox) drain(ctx context.Context) error {
	o.draining.Store(true)
	return o.each(func(t *Table) error {
		t.endDoubts(ctx)
		return nil
	})
}

// stop closes the tables. It does not wait for the end of an outage, since they keep what is
// undelivered.
func (o *Outbox) stop(ctx context.Context) error {
	return errors.Join(o.each(func(t *Table) error { return t.Close(ctx) }), o.workers.Stop(ctx))
}
