package tasks_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/internal/tasks"
)

func TestDrainCancelsAtTheDeadlineAndSucceedsOnceIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g tasks.Group
		g.Go(t.Context(), func(ctx context.Context) { <-ctx.Done() })
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := g.Drain(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a busy group gave %v", err)
		}
		if g.Go(t.Context(), func(context.Context) {}) {
			t.Error("a drained group took a task")
		}
		synctest.Wait()
		for range 20 {
			if err := g.Drain(ctx); err != nil {
				t.Fatalf("an idle group gave %v", err)
			}
		}
	})
}
