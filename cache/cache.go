package cache

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// Config sets up a [Cache]. Name and TTL are required; each field is as in [Options].
type Config struct {
	Name     string
	TTL      time.Duration
	Missing  time.Duration
	NotFound error
	Refresh  time.Duration
	Shared   bool
}

// A Cache is what the directives do, as a plain API. It shares entries with
// Caches, and with the one method, that have the same name and types.
type Cache[K comparable, V any] struct{ single *single[K, V] }

// New returns a cache from K to V in the App's store.
func New[K comparable, V any](app *weft.App, c Config) (*Cache[K, V], error) {
	template := key.Of[K]()
	t, err := newTable[V](app, readerSpec{
		cache: c.Name, role: plainRole,
		shape: template.Shape(), life: lifetime{c.TTL, c.Missing, c.Refresh}, shared: c.Shared,
	}, template.Err())
	if err != nil {
		return nil, fmt.Errorf("weft: cache %q: %w", c.Name, err)
	}
	return &Cache[K, V]{newSingle(t, template, c.NotFound)}, nil
}

// Get returns the value for k, and calls load on a miss, as [Aspect] does.
func (c *Cache[K, V]) Get(ctx context.Context, k K, load func(context.Context, K) (V, error)) (V, error) {
	return c.single.get(ctx, k, load)
}

// GetMany returns the values that exist for ks, and calls load with those that
// are not cached, as [Batch] does.
func (c *Cache[K, V]) GetMany(ctx context.Context, ks []K, load func(context.Context, []K) (map[K]V, error)) (map[K]V, error) {
	t := c.single.table
	slot, ok := t.slot(ctx)
	if !ok {
		return load(ctx, ks)
	}
	keys, err := c.keys(ctx, ks...)
	if err != nil {
		return nil, err
	}
	loader := func(ctx context.Context, ks []K) (map[K]V, bool, error) {
		found, err := load(ctx, ks)
		return found, false, err
	}
	return many[K, V]{t, slot, func() manyLoader[K, V] { return loader }}.get(ctx, ks, keys)
}

// Put calls write, which changes the source and returns the new value, and
// stores that, as [Put] does. It takes a function so that it can tell whether
// another write of k overlapped this one.
func (c *Cache[K, V]) Put(ctx context.Context, k K, write func(context.Context) (V, error)) (v V, err error) {
	keys, err := c.keys(ctx, k)
	if err != nil {
		return v, err
	}
	t := c.single.table
	inner, w := beginWrite(ctx, t.space, &t.copier)
	if v, err = write(inner); err == nil {
		w.finish(ctx, keys[0], v, *t.variant.get(), t.life)
	}
	return v, err
}

// Evict drops the entries for ks in every partition, once the context's
// transaction has committed. Call it after changing the source.
func (c *Cache[K, V]) Evict(ctx context.Context, ks ...K) {
	s := c.single.table.space
	if keys, err := c.keys(ctx, ks...); err != nil {
		s.clearInstead(ctx, err)
	} else {
		s.evict(ctx, keys)
	}
}

// Clear is [Cache.Evict] for every key that is cached under the name.
func (c *Cache[K, V]) Clear(ctx context.Context) { c.single.table.space.clear(ctx) }

func (c *Cache[K, V]) keys(ctx context.Context, ks ...K) (keys []string, err error) {
	keys = make([]string, len(ks))
	var buf []byte
	for i, k := range ks {
		if buf, err = c.single.key.Append(ctx, buf[:0], k); err != nil {
			return nil, err
		}
		keys[i] = string(buf)
	}
	return keys, nil
}
