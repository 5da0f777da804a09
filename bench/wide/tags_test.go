package wide

import (
	"context"
	"strconv"
	"time"

	"github.com/weft/weft/cache"
)

// taggedCache returns a cache whose entries all have the same tags, and how to evict one of those.
func (r *rig) taggedCache(count int) (get func(context.Context, int) (order, error), evict func(context.Context, string) error) {
	app, tags := r.newApp(), make([]string, count)
	for i := range tags {
		tags[i] = strconv.Itoa(i)
	}
	if r.via == directive {
		t := &tagged{source: r.source, tags: tags}
		r.check(t.weave(app))
		return t.Get, t.Evict
	}
	c, caches := must(cache.NewTagged(app, cache.Config{Name: "orders", TTL: time.Hour}, func(int, order) []string { return tags }))(r), must(cache.Of(app))(r)
	return func(ctx context.Context, id int) (order, error) { return c.Get(ctx, id, r.source.load) },
		func(ctx context.Context, tag string) error { return caches.EvictTags(ctx, tag) }
}

// tagEvict fills the cache while it warms up.
func tagEvict(r *rig) op {
	get, evict := r.taggedCache(1)
	return func(ctx context.Context, i int) error {
		if r.warmed {
			return evict(ctx, "0")
		}
		o, err := get(ctx, i)
		return r.whole(o, i, err)
	}
}

func tagHit(r *rig) op {
	get, _ := r.taggedCache(r.size)
	return func(ctx context.Context, _ int) error {
		o, err := get(ctx, 1)
		return r.whole(o, 1, err)
	}
}
