package audit

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/journal"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/receipt"
)

const (
	defaultMaxBytes = 1 << 30
	minMaxBytes     = 64 << 10
	// cancelGrace is how long a sink has to notice that it is cancelled.
	cancelGrace = 40 * time.Millisecond
)

// Config sets up an App's trail.
type Config struct {
	// Dir is the journal's folder, which must survive a restart and be used by no
	// other. It is created if need be. Without one, a call whose record is not in a
	// receipt waits for the sink.
	Dir string
	// Sink is where records are stored. It is required.
	Sink Sink
	// MaxBytes is the journal's size at which new calls are refused. Default: 1 GiB.
	MaxBytes int64
	// Sync makes each call wait for the disk, so that its record survives a power cut.
	Sync bool

	// Locate, if set, names the place of a client's address.
	//
	// Both resolvers run when records are delivered, from several goroutines, and must
	// return when ctx ends. If one fails, the record is stored without its answer.
	Locate func(ctx context.Context, addr netip.Addr) (string, error)
	// Department, if set, names the department of a user whose [weft.Caller] had none.
	Department func(ctx context.Context, tenant, user string) (string, error)
}

// A Trail is an App's journal, and what delivers it. It is safe for concurrent use.
type Trail struct {
	config   Config
	app      *weft.App
	journal  *journal.Journal
	outbox   *receipt.Outbox
	starting sync.Once
	writers  tasks.Group
	aside    sync.Mutex // of the file of records that are set aside
	waiting  lineCount  // in that file

	running    context.Context // ends when Stop begins
	endRunning context.CancelFunc

	calls    atomic.Int64 // begun, and not yet recorded
	started  atomic.Bool
	stopping atomic.Bool
	refusing atomic.Bool
	flushes  atomic.Int32
	wake     signal // ends the writers' pauses
	progress signal // a batch was delivered, a write has failed, or the last call has ended

	delivered total
	setAside  *weft.Counter
	failures  atomic.Int64
	outage    atomic.Pointer[error]
}

// Use gives the App a trail. The journal is opened and locked at once, and delivered
// from [weft.App.Start] or the first call on.
func Use(c Config) weft.Option {
	return func(app *weft.App) error {
		_, twice := weft.Lookup[*Trail](app, "")
		switch {
		case twice:
			return errors.New("audit: the app has a trail already; set it up once")
		case c.Dir != "" && strings.TrimSpace(c.Dir) == "":
			return errors.New("audit: Dir is blank; give the journal a folder that survives a restart, or leave it empty for none")
		case c.Sink == nil:
			return errors.New("audit: Sink is nil; give a database's, or audit.LogSink")
		case c.MaxBytes != 0 && c.MaxBytes < minMaxBytes:
			return fmt.Errorf("audit: MaxBytes is %d; give at least %d, or 0 for the default", c.MaxBytes, minMaxBytes)
		}
		t := &Trail{config: c, app: app, outbox: receipt.Of(app)}
		t.running, t.endRunning = context.WithCancel(context.Background())
		t.config.MaxBytes = cmp.Or(c.MaxBytes, defaultMaxBytes)
		var err error
		t.journal, err = journal.Open(c.Dir, journal.Options{MaxBytes: t.config.MaxBytes, Sync: c.Sync, Overflow: t.logRecord})
		if err != nil {
			return fmt.Errorf("audit: %w", err)
		}
		// Of two hooks, the first releases the folder even if the App never starts.
		err = errors.Join(
			app.AddHook(context.Background(), weft.Hook{Name: "audit", Stop: t.stop}),
			app.AddHook(context.Background(), weft.Hook{Name: "audit", Start: t.start}),
			t.outbox.Handle(receiptKind, t.deliverEntries),
			weft.Provide(app, "", t))
		if err != nil {
			return errors.Join(err, t.journal.Close())
		}
		return nil
	}
}

// Of returns the App's trail.
func Of(app *weft.App) (*Trail, error) {
	if t, ok := weft.Lookup[*Trail](app, ""); ok {
		return t, nil
	}
	return nil, errors.New("the app has no audit trail; pass audit.Use to weft.New")
}

func (t *Trail) log() *slog.Logger { return t.app.Logger() }

// Flush waits until there is no backlog, in the journal or in receipts. That includes
// those of nodes that have died. It is for tests and tools.
func (t *Trail) Flush(ctx context.Context) error {
	t.run()
	if t.flush(ctx, t.stopping.Load); !t.journal.Backlog().Empty {
		s := t.Stats()
		return fmt.Errorf("audit: %d records have not been stored: %w", s.Backlog, errors.Join(cmp.Or(ctx.Err(), weft.ErrStopped), s.Outage))
	}
	var pool *sql.DB
	if sink, ok := t.config.Sink.(DatabaseSink); ok && !t.stopping.Load() {
		pool = sink.DB()
	}
	if err := t.outbox.Flush(ctx, pool); err != nil {
		return fmt.Errorf("audit: %w", err)
	}
	return nil
}

func (t *Trail) flush(ctx context.Context, giveUp func() bool) {
	t.flushes.Add(1)
	defer t.flushes.Add(-1)
	t.wake.fire()
	t.progress.await(ctx, func() bool { return t.journal.Backlog().Empty || giveUp() })
}

func (t *Trail) start(context.Context) error {
	t.run()
	return nil
}

// run starts the writers, once.
func (t *Trail) run() {
	t.starting.Do(func() {
		t.publish()
		t.started.Store(true)
		for range writers {
			t.writers.Go(context.Background(), t.runWriter)
		}
	})
}

// stop delivers the backlog and closes the journal. It does not wait for an outage to end, since the
// journal keeps what is left.
func (t *Trail) stop(ctx context.Context) error {
	t.stopping.Store(true)
	t.endRunning()
	t.progress.await(ctx, func() bool { return t.calls.Load() == 0 })
	if failures := t.failures.Load(); t.started.Load() {
		t.flush(ctx, func() bool { return t.failures.Load() > failures+writers })
	}
	_ = t.writers.Stop(ctx) // if ctx has ended, they are waited for below
	err := t.journal.Close()
	t.progress.fire()
	if left := t.journal.Backlog().Records; left > 0 {
		t.log().Warn("weft: audit records stay in the journal until the next start", "records", left, "dir", t.journal.Dir())
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
	defer cancel()
	return errors.Join(err, t.writers.Stop(grace))
}

func (t *Trail) append(r *Record) (safe <-chan struct{}) {
	return t.journal.Append(encodeRecord(r), t.calls.Load() > 1)
}

// record appends r. Without a folder it then waits until the sink has the record or has failed. It
// does not wait in a transaction, as the sink may need that transaction's connection or locks.
func (t *Trail) record(ctx context.Context, r *Record) {
	safe := t.append(r)
	if safe == nil || t.config.Dir != "" || weft.InTransaction(ctx) {
		return
	}
	for failed := t.progress.next(); t.outage.Load() == nil; failed = t.progress.next() {
		select {
		case <-safe:
			return
		case <-failed:
		}
	}
}

// logRecord is the last resort for a record that the journal cannot keep.
func (t *Trail) logRecord(payload []byte) {
	r, _ := parseRecord(payload) // this process has just encoded it
	t.log().Error("weft: the audit journal cannot keep this record", "record", r)
}
