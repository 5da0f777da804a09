package wefttest

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/receipt"
)

// Audited returns the App's audit records so far, sorted by time.
// The App must be from this package, without an [audit.Use] of its own.
func Audited(t testing.TB, app *weft.App) []audit.Record {
	t.Helper()
	sink, ok := weft.Lookup[*memorySink](app, "")
	if !ok {
		t.Fatal("wefttest: the app's audit records go elsewhere; make it with wefttest.New, and without audit.Use")
	}
	// Unlike Flush, this asks no database, which the test may have stopped or locked.
	trail, err := audit.Of(app)
	if err == nil {
		err = receipt.Of(app).Wait(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	for trail.Stats().Backlog > 0 && !app.Stopping() {
		time.Sleep(time.Millisecond)
	}
	sink.mu.Lock()
	defer sink.mu.Unlock()
	slices.SortStableFunc(sink.records, func(a, b audit.Record) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	sink.records = slices.CompactFunc(sink.records, func(a, b audit.Record) bool { return a.ID == b.ID })
	return slices.Clone(sink.records)
}

// defaultTrail gives a trail to an App that has none.
func defaultTrail(t testing.TB) weft.Option {
	return func(app *weft.App) error {
		if _, has := weft.Lookup[*audit.Trail](app, ""); has {
			return nil
		}
		return audit.Use(audit.Config{Dir: t.TempDir(), Sink: weft.Ensure(app, "", &memorySink{})})(app)
	}
}

type memorySink struct {
	mu      sync.Mutex
	records []audit.Record
}

func (s *memorySink) Write(_ context.Context, batch []audit.Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records = append(s.records, batch...)
	return nil
}
