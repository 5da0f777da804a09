package vary

import (
	"context"
)

// Await reports that the result which is being computed needs something that other callers may
// hold, such as a place in a bulkhead. A caller for whom holds is true must not wait for that result.
func Await(ctx context.Context, holds func(context.Context) bool) { await(ctx, &holds) }

// PassOn repeats the watched call's last [Await] for ctx. A caller uses it before it waits for
// that call, because its own result then needs the same resource.
func (w *Watcher) PassOn(ctx context.Context) {
	if holds := w.awaited.Load(); holds != nil {
		await(ctx, holds)
	}
}

func await(ctx context.Context, holds *func(context.Context) bool) {
	for w := Current(ctx); w != nil; w = w.outer.Load() {
		w.mu.Lock()
		if !w.ended.Load() && w.awaited.Swap(holds) != holds {
			if owner, ok := w.Owner.(interface{ Awaiting() }); ok {
				owner.Awaiting()
			}
		}
		w.mu.Unlock()
	}
}

// Needs reports whether the caller of ctx holds the resource of the watched call's last
// [Await]. If so, it must not wait for that call.
func (w *Watcher) Needs(ctx context.Context) bool {
	holds := w.awaited.Load()
	return holds != nil && (*holds)(ctx)
}
