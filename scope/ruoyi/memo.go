package ruoyi

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"github.com/weft/weft"
)

// maxItems bounds the ids or permissions that one memo holds.
const maxItems = 2 << 20

// A memo reuses the answers of one kind of look-up for a short while.
type memo[V any] struct {
	maxAge, timeout time.Duration
	load            func(context.Context, int64) (V, error)

	answers    *otter.Cache[memoKey, answer[V]]
	flights    singleflight.Group
	generation atomic.Int64 // answers of an earlier generation are not used
}

type memoKey struct {
	partition string // the tenant, and the route in case the Querier follows it
	id        int64
}

type answer[V any] struct {
	value      V
	loadBegan  time.Time
	generation int64
}

func newMemo[V any](c Config, load func(context.Context, int64) (V, error), size func(V) int) *memo[V] {
	return &memo[V]{maxAge: c.MaxAge, timeout: c.Timeout, load: load, answers: otter.Must(&otter.Options[memoKey, answer[V]]{
		MaximumWeight: maxItems,
		Weigher:       func(_ memoKey, a answer[V]) uint32 { return uint32(size(a.value)) + 16 },
		Executor:      func(upkeep func()) { upkeep() },
	})}
}

func (m *memo[V]) forget() { m.generation.Add(1) }

func (m *memo[V]) get(ctx context.Context, id int64) (none V, _ error) {
	q, generation := memoKey{weft.Partition(ctx), id}, m.generation.Load()
	if a, ok := m.answers.GetIfPresent(q); ok && a.generation == generation && time.Since(a.loadBegan) < m.maxAge {
		return a.value, nil
	}
	// Others share the answer, so it must not come from this caller's transaction,
	// nor fail with its cancellation.
	detached := weft.Detach(ctx)
	flight := m.flights.DoChan(fmt.Sprintf("%d %d %s", generation, id, q.partition), func() (any, error) {
		ctx, cancel := context.WithTimeout(detached, m.timeout)
		defer cancel()
		loadBegan := time.Now()
		value, err := m.load(ctx, id)
		if err != nil {
			return nil, fmt.Errorf("ruoyi: %w", err)
		}
		m.answers.Set(q, answer[V]{value, loadBegan, generation})
		return value, nil
	})
	select {
	case result := <-flight:
		value, _ := result.Val.(V)
		return value, result.Err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
