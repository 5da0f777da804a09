package engine

import (
	"context"
	"time"

	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/vary"
)

const (
	// maxRefreshes bounds an App's background refreshes. A hit that finds no room
	// leaves the refresh to a later hit.
	maxRefreshes = 64
	// refreshTimeout is the least time that one gets.
	refreshTimeout = 30 * time.Second
)

// refresh reloads items that were served from entries which are due.
//
// In the background it needs a copy of the arguments, as the caller may reuse them. But
// a copy of a pointer is another pointer, and the body could tell. So for such
// arguments this one caller waits for the refresh, and all others get the entry.
func (f *fetch) refresh(ctx context.Context, p Place, due []*item) {
	again, slack := *f, p.TTL-p.Refresh
	again.reload = true
	items, entries := make([]*item, len(due)), make([]*entry.Entry, len(due))
	for i, it := range due {
		items[i], entries[i] = &item{key: it.key, index: it.index}, it.entry
	}
	// If the refresh succeeds, it has replaced these entries.
	retryAfter := func(pause time.Duration) {
		for _, e := range entries {
			e.RetryRefresh(pause)
		}
	}
	const failed = "a refresh failed, and the entry is served until it expires"

	args, copied := f.ArgsType.Copy(f.Args)
	if !copied {
		defer retryAfter(slack / 4)
		if err := again.run(ctx, p, append([]*item(nil), items...)); err != nil {
			f.cache.warn(ctx, failed, err)
			return
		}
		for i, it := range items {
			if it.Value != nil {
				due[i].Answer = it.Answer
			}
		}
		return
	}
	again.Args = args
	c := f.cache
	select {
	case c.refreshSlots <- struct{}{}:
	default:
		retryAfter(0)
		return
	}
	// It keeps the context's values, so it runs for the entries' own group.
	if !c.refreshes.Go(vary.Ignore(context.WithoutCancel(ctx)), func(ctx context.Context) {
		defer func() { <-c.refreshSlots }()
		defer retryAfter(slack / 4)
		limited, cancel := context.WithTimeout(ctx, max(slack, refreshTimeout))
		defer cancel()
		if err := entry.Guard(func() error { return again.run(limited, p, items) }); err != nil && ctx.Err() == nil {
			c.warn(ctx, failed, err)
		}
	}) {
		<-c.refreshSlots
	}
}
