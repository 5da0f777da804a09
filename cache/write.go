package cache

import (
	"context"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/localcache"
)

// A write is a change at the source whose result replaces an entry.
type write[V any] struct {
	space   *space
	copier  *copier[V]
	began   localcache.Mark
	watcher watcher
}

// beginWrite returns the context in which to change the source.
func beginWrite[V any](ctx context.Context, s *space, c *copier[V]) (context.Context, *write[V]) {
	w := &write[V]{space: s, copier: c, began: s.local.Now()}
	w.watcher.outer = weft.SharerFrom(ctx)
	return weft.WithSharer(ctx, &w.watcher), w
}

// finish evicts every copy of the key and stores v as the caller's, once the
// transaction has committed. If another write of the key overlapped this one, or
// v depends on more than the caller's partition, it only evicts.
func (w *write[V]) finish(ctx context.Context, key string, v V, variant localcache.Variant, life lifetime) {
	var r *record[V]
	if len(w.watcher.close()) == 0 {
		r = keep(ctx, w.space, w.copier, &answer[V]{value: v})
	}
	slot := localcache.Slot{Variant: variant, Partition: weft.Partition(ctx)}
	weft.AfterCommit(ctx, func(context.Context) {
		claim := w.space.local.Replace(key, w.began)
		defer claim.Release()
		store(claim, slot, r, life)
	})
}
