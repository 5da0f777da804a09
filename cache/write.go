package cache

import (
	"context"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/internal/localcache"
)

// A write is a change at the source whose result replaces an entry.
type write[V any] struct {
	*keeper[V]
	mark    localcache.Mark
	began   time.Time
	watcher watcher
	writes  *weft.Writes
}

// beginWrite returns the context in which to change the source.
func (k *keeper[V]) beginWrite(ctx context.Context) (context.Context, *write[V]) {
	w := &write[V]{keeper: k, mark: k.space.local.Now(), began: time.Now()}
	w.watcher.call, w.watcher.outer = ctx, weft.SharerFrom(ctx)
	ctx, w.writes = weft.WatchWrites(weft.WithSharer(ctx, &w.watcher))
	return ctx, w
}

// finish evicts every copy of the key and stores v as the caller's, once the
// write is visible. It only evicts if another write of the key overlapped this
// one, if v depends on more than the caller's partition, or if only part of the
// write has become visible.
func (w *write[V]) finish(ctx context.Context, key string, v V, b *binding) {
	p, eviction := place{b, weft.Partition(ctx)}, driver.Eviction{Keys: []string{key}}
	var r *record[V]
	if len(w.watcher.sightings()) == 0 && (p.shared || !p.isPlain()) {
		r = w.keep(ctx, p, &answer[V]{value: v})
	}
	w.writes.WhenVisible(ctx, true, func(ctx context.Context, whole bool) {
		if !whole || r == nil || r.unfit {
			w.space.evictNow(ctx, eviction)
			return
		}
		r.role = putRole
		d := deposit[V]{record: r}
		var quiet time.Duration
		told := w.space.tell(ctx, eviction, func(l *link, e driver.Eviction) (err error) {
			d.write.Ref = p.refs(e.Keys, []int{0})[0]
			d.write.Ticket, quiet, err = l.Replace(ctx, e)
			return err
		})
		if !told || quiet <= time.Since(w.began) {
			d.write.Ticket = ""
		}
		d.claim = w.space.local.Replace(key, w.mark)
		defer d.claim.Release()
		w.store(ctx, p, []deposit[V]{d})
	})
}
