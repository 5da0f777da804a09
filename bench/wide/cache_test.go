package wide

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
)

func cacheSweeps() []sweep {
	all, writers := []store{memory, tiered, redis}, []store{memory, tiered}
	return []sweep{
		{"cache-hit", all, inCode, byBytes, cacheHit},
		{"cache-hit", inMemory, inCode, byKeys, cacheHit},
		{"cache-hit", []store{tiered, redis}, inCode, fewerKeys, cacheHit},
		{"cache-read", []store{bounded}, []via{directive}, byKeys, cacheRead},
		{"cache-long-key", writers, inCode, byBytes, cacheLongKey},
		{"cache-tenants", writers, []via{directive}, fewerKeys, cacheTenants},
		{"cache-miss", writers, inCode, byBytes, cacheMiss},
		{"cache-put", writers, inCode, byBytes, cachePut},
		{"cache-evict-reload", writers, inCode, byBytes, cacheEvict},
		{"cache-evict-reload", inMemory, inCode, fewerKeys, cacheEvict},
		{"cache-evict-reload", []store{sqlFleet}, inCode, byBytes, cacheEvict},
		{"tag-evict", writers, inCode, fewerKeys, tagEvict},
		{"tag-hit", writers, inCode, axis{inItems, []int{1, 100, 4000}}, tagHit},
		{"cache-batch-hit", all, inCode, byItems, cacheBatchHit},
		{"cache-batch-clear-reload", writers, inCode, byItems, cacheBatchReload},
	}
}

// orderCache is what both interfaces can do.
type orderCache interface {
	Get(ctx context.Context, id int) (order, error)
	GetMany(ctx context.Context, ids []int) (map[int]order, error)
	Put(ctx context.Context, id int) (order, error)
	Evict(ctx context.Context, id int) error
	Clear(ctx context.Context) error
	Search(ctx context.Context, text string) (order, error)
}

func (r *rig) cache() orderCache {
	app, local := r.newApp(), r.store != redis
	if r.via == directive {
		c := &cached{source: r.source, local: local}
		r.check(c.weave(app))
		return c
	}
	return &plainCache{
		source:   r.source,
		orders:   must(cache.New[int, order](app, cache.Config{Name: "orders", TTL: time.Hour, Shared: true, Local: &local}))(r),
		searches: must(cache.New[string, order](app, cache.Config{Name: "searches", TTL: time.Hour, Local: &local}))(r),
	}
}

type plainCache struct {
	*source
	orders   *cache.Cache[int, order]
	searches *cache.Cache[string, order]
}

func (c *plainCache) Get(ctx context.Context, id int) (order, error) {
	return c.orders.Get(ctx, id, c.load)
}

func (c *plainCache) GetMany(ctx context.Context, ids []int) (map[int]order, error) {
	return c.orders.GetMany(ctx, ids, c.loadMany)
}

func (c *plainCache) Put(ctx context.Context, id int) (order, error) {
	return c.orders.Put(ctx, id, func(ctx context.Context) (order, error) { return c.load(ctx, id) })
}

func (c *plainCache) Evict(ctx context.Context, id int) error {
	c.orders.Evict(ctx, id)
	return nil
}

func (c *plainCache) Clear(ctx context.Context) error {
	c.orders.Clear(ctx)
	return nil
}

func (c *plainCache) Search(ctx context.Context, text string) (order, error) {
	return c.searches.Get(ctx, text, func(ctx context.Context, text string) (order, error) { return c.load(ctx, len(text)) })
}

func (r *rig) get(ctx context.Context, c orderCache, id int) error {
	o, err := c.Get(ctx, id)
	return r.whole(o, id, err)
}

func cacheRead(r *rig) op {
	c := r.cache()
	return func(ctx context.Context, i int) error { return r.get(ctx, c, r.key(i)) }
}

func cacheHit(r *rig) op {
	r.onlyHits = true
	return cacheRead(r)
}

func cacheLongKey(r *rig) op {
	c, text := r.cache(), r.text()
	r.onlyHits, r.source.lines = true, nil
	return func(ctx context.Context, _ int) error {
		o, err := c.Search(ctx, text)
		return r.whole(o, len(text), err)
	}
}

// cacheTenants reads one key, of which each tenant has a copy.
func cacheTenants(r *rig) op {
	c := r.cache()
	r.onlyHits = true
	return func(ctx context.Context, i int) error {
		return r.get(weft.WithCaller(ctx, weft.Caller{Tenant: strconv.Itoa(r.key(i))}), c, 1)
	}
}

func cacheMiss(r *rig) op {
	c := r.cache()
	return func(ctx context.Context, i int) error { return r.get(ctx, c, i) }
}

func cachePut(r *rig) op {
	c := r.cache()
	return func(ctx context.Context, i int) error {
		o, err := c.Put(ctx, r.key(i))
		return r.whole(o, r.key(i), err)
	}
}

func cacheEvict(r *rig) op {
	c := r.cache()
	return func(ctx context.Context, i int) error {
		return errors.Join(c.Evict(ctx, r.key(i)), r.get(ctx, c, r.key(i)))
	}
}

func (r *rig) getMany(c orderCache) op {
	ids := make([]int, r.size)
	for i := range ids {
		ids[i] = i
	}
	return func(ctx context.Context, i int) error {
		orders, err := c.GetMany(ctx, ids)
		return r.whole(orders[i%r.size], i%r.size, expect(len(orders), r.size, err))
	}
}

func cacheBatchHit(r *rig) op {
	r.onlyHits = true
	return r.getMany(r.cache())
}

func cacheBatchReload(r *rig) op {
	c := r.cache()
	get := r.getMany(c)
	return func(ctx context.Context, i int) error { return errors.Join(c.Clear(ctx), get(ctx, i)) }
}
