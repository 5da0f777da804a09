package audit_test

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/audit/internal/fixture"
)

// A rig is an App whose sink, which keeps duplicates, fails on request.
type rig struct {
	*fixture.Users
	app   *weft.App
	trail *audit.Trail
	dir   string

	mu      sync.Mutex
	records []audit.Record
	fail    func(context.Context, []audit.Record) error
	log     bytes.Buffer
}

type rigLog rig

func (l *rigLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.log.Write(p)
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRig(t testing.TB, c audit.Config) *rig {
	t.Helper()
	if c.Dir == "" {
		c.Dir = t.TempDir()
	}
	r := &rig{dir: c.Dir}
	if c.Sink == nil {
		c.Sink = r
	}
	var err error
	r.app, err = weft.New("test", weft.WithLogger(slog.New(slog.NewTextHandler((*rigLog)(r), nil))), audit.Use(c))
	noError(t, err)
	t.Cleanup(func() { noError(t, r.app.Stop(context.Background())) })
	r.trail, err = audit.Of(r.app)
	noError(t, err)
	r.Users, err = fixture.New(r.app)
	noError(t, err)
	noError(t, r.app.Start(t.Context()))
	return r
}

func (r *rig) Write(ctx context.Context, batch []audit.Record) error {
	r.mu.Lock()
	fail := r.fail
	r.mu.Unlock()
	if fail != nil {
		if err := fail(ctx, batch); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.records = append(r.records, batch...)
	return nil
}

func (r *rig) failWith(fail func(context.Context, []audit.Record) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fail = fail
}

func (r *rig) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

// landed flushes, and takes the records, of which there must be count.
func (r *rig) landed(t testing.TB, count int) []audit.Record {
	t.Helper()
	noError(t, r.trail.Flush(t.Context()))
	r.mu.Lock()
	defer r.mu.Unlock()
	records := r.records
	if r.records = nil; len(records) != count {
		t.Fatalf("%d records have landed, want %d", len(records), count)
	}
	slices.SortFunc(records, func(a, b audit.Record) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	return records
}

func outage(context.Context, []audit.Record) error { return weft.Unavailable }
