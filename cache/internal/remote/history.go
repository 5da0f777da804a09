package remote

import (
	"context"
	"time"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/internal/tasks"
)

const (
	historyEvery = 500 * time.Millisecond
	maxHistories = 4096
)

// A failoverCheck clears the caches when the store may have gone back in time. A
// replica that is promoted, or a server that restarts from a snapshot, can have
// entries whose eviction it never saw.
type failoverCheck struct {
	tier  *Tier
	known map[string]bool
}

func (h *failoverCheck) run(ctx context.Context) {
	for tasks.Sleep(ctx, historyEvery) {
		_ = h.check(ctx) // the follower reports a store that is down
	}
}

// check fails only if it learns nothing. Ids that are missing are seen when they are back.
func (h *failoverCheck) check(ctx context.Context) error {
	ids, err := h.tier.store.Histories(ctx)
	if len(ids) == 0 {
		return err
	}
	first, rewritten := h.known == nil, false
	for _, id := range ids {
		rewritten = rewritten || !h.known[id]
	}
	if first || len(h.known) > maxHistories {
		h.known = map[string]bool{}
	}
	for _, id := range ids {
		h.known[id] = true
	}
	if rewritten && !first {
		h.tier.breaker.Logger().WarnContext(ctx, "weft: the cache's store has failed over, restarted or been emptied, so the caches are cleared")
		h.tier.rewound.Store(true)
		for _, c := range h.tier.all() {
			c.Evict(ctx, driver.Eviction{All: true})
			c.Local.Clear()
		}
	}
	return nil
}
