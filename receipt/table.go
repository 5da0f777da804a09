package receipt

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/tasks"
)

const (
	// lease is how long a row is left to the node that wrote or took it.
	lease = 5 * time.Second
	// timeout bounds each statement that is not in the application's transaction.
	timeout = 5 * time.Second
)

// A Table is weft_receipt in one database. It is safe for concurrent use.
type Table struct {
	outbox    *Outbox
	name      string
	namespace string
	pool      *sql.DB

	settingUp chan struct{} // a mutex that can be waited for with a deadline
	setUp     atomic.Pointer[setUp]
	offset    atomic.Int64 // of the database's clock from this node's

	running sync.Once
	loop    tasks.Group
	wake    chan struct{}
	passing chan struct{} // a mutex like settingUp
	gate    sync.RWMutex  // see [Table.Busy]
	waiting [states]atomic.Int64

	mu       sync.Mutex  // also guards each row and item
	active   map[id]*row // committed and not yet marked, by token
	finished []*row
	doubts   []*Receipt
	queued   int // items
	taken    int // rows in active that came from a sweep
	failure  error
	failedAt time.Time
}

// Open returns the table of a primary database, for a data layer. The name is the same on
// every node. The table is set up when the App starts, or now if it has started.
func (o *Outbox) Open(ctx context.Context, name string, pool *sql.DB) (*Table, error) {
	t := o.newTable(name, pool)
	o.mu.Lock()
	o.tables[name] = t
	started := o.started
	o.mu.Unlock()
	o.publish()
	if started {
		if err := t.start(ctx); err != nil {
			return nil, errors.Join(err, t.Close(ctx))
		}
	}
	return t, nil
}

func (o *Outbox) newTable(name string, pool *sql.DB) *Table {
	o.mu.Lock()
	defer o.mu.Unlock()
	t := &Table{
		outbox: o, name: name, namespace: o.namespace, pool: pool, active: map[id]*row{},
		settingUp: make(chan struct{}, 1), passing: make(chan struct{}, 1), wake: make(chan struct{}, 1),
	}
	t.setUp.Store(&setUp{err: errors.New("it has not been set up"), unreachable: true})
	return t
}

// start leaves a database that is down for later, so that the service starts.
func (t *Table) start(ctx context.Context) error {
	switch s := t.ready(ctx); {
	case s.unreachable:
		t.log().WarnContext(ctx, "weft: the database does not answer, so its table of receipts is set up later", "error", s.err)
	case s.err != nil:
		return s.err
	}
	t.run()
	return nil
}

// Close delivers and marks what this node has committed, as far as that works at once.
// Other nodes deliver the rest.
func (t *Table) Close(ctx context.Context) error {
	o := t.outbox
	o.mu.Lock()
	if o.tables[t.name] == t {
		delete(o.tables, t.name)
	}
	o.mu.Unlock()
	t.endDoubts(ctx)
	if deadline, ok := ctx.Deadline(); ok { // leaves time for the marks, and for other components
		waiting, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
		_ = t.wait(waiting)
	} else {
		_ = t.wait(ctx)
	}
	err := t.loop.Stop(ctx)
	markErr := t.mark(ctx)
	t.mu.Lock()
	left, failing, cause := len(t.active) > 0, t.failing(), errors.Join(markErr, t.failure)
	t.mu.Unlock()
	if !left && failing { // which may be over
		earliest, _ := t.survey(ctx, t.setUp.Load().db)
		left = earliest[retrying] != math.MaxInt64
	}
	if left {
		t.log().WarnContext(ctx, "weft: receipts are left for another node, or for the next start", "error", cause)
	}
	return err
}

// Name returns the database's name, or "" for the nil Table.
func (t *Table) Name() string {
	if t == nil {
		return ""
	}
	return t.name
}

// Dialect returns the database's dialect, or zero while that is unknown.
func (t *Table) Dialect() dialect.Dialect { return t.setUp.Load().db.Dialect }

func (t *Table) log() *slog.Logger { return t.outbox.app.Logger().With("datasource", t.name) }

// now is the time by the database's clock, so that nodes' clocks need not agree.
func (t *Table) now() int64 { return time.Now().UnixMicro() + t.offset.Load() }

func (t *Table) after(d time.Duration) int64 { return t.now() + d.Microseconds() }

func lock(ctx context.Context, mutex chan struct{}) error {
	select {
	case mutex <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// unusable returns why no row can be written, or nil.
func (t *Table) unusable() error {
	switch s := t.setUp.Load(); {
	case s.unreachable:
		return weft.Wrap(weft.Unavailable, "", fmt.Errorf("datasource %q: the table of receipts: %w", t.name, s.err))
	default:
		return s.err
	}
}
