// Package wefttest helps to test woven code.
package wefttest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/store/memstore"
)

// New returns a running App that keeps its state, its audit records and its jobs in memory,
// logs to the test and stops with it. The test fails if what it wove would not pass
// [weft.App.Start]. In a database, it sees only the receipts of this test's Apps.
func New(t testing.TB, options ...weft.Option) *weft.App {
	t.Helper()
	// Tests may share a database, and each run of each test has its own folder.
	namespace := sha256.Sum256([]byte(filepath.Dir(t.TempDir())))
	return NewOn(t, weft.Options(memstore.Use(), receipt.Namespace(fmt.Sprintf("test %x", namespace[:8]))), append(slices.Clone(options), defaultFleet)...)
}

func defaultFleet(app *weft.App) error {
	weft.Ensure(app, "", fleet.Memory())
	return nil
}

// NewPlain is [New] with advice off: woven methods run their bare bodies.
func NewPlain(t testing.TB, options ...weft.Option) *weft.App {
	t.Helper()
	return New(t, append([]weft.Option{weft.WithoutAdvice()}, options...)...)
}

// NewOn is [New] with a store of the test's choosing.
func NewOn(t testing.TB, store weft.Option, options ...weft.Option) *weft.App {
	t.Helper()
	logger := weft.WithLogger(slog.New(slog.NewTextHandler(t.Output(), nil)))
	app, err := weft.New("test", logger, store, weft.Options(options...), defaultTrail(t), defaultEngine)
	if err == nil {
		err = app.Start(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		ctx := context.Background() // the test's own has ended
		if err := app.Start(ctx); err != nil && !errors.Is(err, weft.ErrStopped) {
			t.Error(err)
		}
		if joined, ok := app.Stop(ctx).(interface{ Unwrap() []error }); ok { // one for each component
			for _, err := range joined.Unwrap() {
				if !errors.Is(err, async.ErrDropped) || errors.Is(err, context.DeadlineExceeded) { // a test need not wait for its delayed tasks
					t.Error(err)
				}
			}
		}
	})
	return app
}
