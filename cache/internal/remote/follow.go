package remote

import (
	"context"
	"time"

	"github.com/weft/weft/internal/tasks"
)

// maxCatchUp is how far a follower may lag and still count on the store to
// remember all that it has not seen.
const maxCatchUp = 5 * time.Second

// A follower applies other nodes' evictions to the local tier. That tier is
// trusted only for StaleBound after the follower last asked and was told
// everything, so a lost connection or a stalled process needs no detecting.
type follower struct {
	tier     *Tier
	cursor   string // empty if evictions may have been missed
	caughtUp time.Time
}

func (f *follower) run(ctx context.Context) {
	failing := false
	for ctx.Err() == nil {
		err := f.step(ctx)
		// Callers whose deadlines are short never wait long enough to see a hang.
		if err != nil || failing {
			failing = !f.tier.breaker.Note(ctx, err)
		}
		if failing {
			tasks.Sleep(ctx, 100*time.Millisecond)
		}
	}
}

func (f *follower) step(ctx context.Context) error {
	t, asked := f.tier, time.Now()
	if t.rewound.Swap(false) {
		f.cursor = ""
	}
	changes, err := t.log.Follow(ctx, f.cursor)
	if err != nil || f.cursor != "" && time.Since(f.caughtUp) > maxCatchUp {
		f.cursor = ""
		t.local.TrustUntil(time.Time{})
		return err
	}
	if f.cursor == "" || changes.Unreadable {
		for _, c := range t.all() {
			c.Local.Clear()
		}
	}
	for _, eviction := range changes.Evictions {
		if c := t.find(eviction.Cache); c != nil && eviction.Origin != t.origin {
			c.Local.Evict(eviction.All, eviction.Keys)
		}
	}
	f.cursor = changes.Cursor
	if !changes.More {
		f.caughtUp = asked
		t.local.TrustUntil(asked.Add(StaleBound))
	}
	return nil
}
