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
	again.reload, p.nested = true, false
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
	values := f.contextKeys.snapshot(vary.Ignore(ctx))
	if !copied || values == nil {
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
	if !c.refreshes.Go(context.Background(), func(ctx context.Context) {
		defer func() { <-c.refreshSlots }()
		values.Context, values.abort = context.WithTimeout(ctx, max(slack, refreshTimeout))
		defer values.abort()
		err := entry.Guard(func() error { return again.run(values, p, items) })
		if values.incomplete.Load() {
			retryAfter(0)
			return
		}
		if retryAfter(slack / 4); err != nil && ctx.Err() == nil {
			c.warn(values, failed, err)
		}
	}) {
		<-c.refreshSlots
	}
}
