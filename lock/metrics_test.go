package lock_test

import (
	"context"
	"errors"
	"maps"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/wefttest"
)

func TestAttemptsAreCountedByOutcome(t *testing.T) {
	app, c := wefttest.New(t, weft.WithMetrics()), lock.Config{Name: "x"}
	l, err := lock.Of(app)
	if err != nil {
		t.Fatal(err)
	}
	nothing := func(context.Context) error { return nil }
	err = l.Do(t.Context(), c, func(ctx context.Context) error {
		return errors.Join(l.Do(ctx, c, nothing), l.Do(t.Context(), c, nothing))
	})
	got := map[string]int64{}
	for _, r := range app.Readings() {
		if r.Metric == "lock.attempts" {
			got[r.Case] = r.Value
		}
	}
	if want := map[string]int64{"acquired": 1, "busy": 1, "failed": 0, "lost": 0}; !errors.Is(err, lock.ErrBusy) || !maps.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
}
