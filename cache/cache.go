package cache

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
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
	NoCopy   bool
	Local    *bool
	Type     string
}

// A Cache is what the directives do, as a plain API. It shares entries with
// Caches, and with the one method, that have the same name and types.
type Cache[K comparable, V any] struct{ single *single[K, V] }

// New returns a cache from K to V in the App's store.
func New[K comparable, V any](app *weft.App, c Config) (*Cache[K, V], error) {
	template := key.Of[K]()
	t, err := newTable[V](app, readerSpec{
		cache: c.Name, role: plainRole,
		shape: formOf(template).Shape(), life: lifetime{c.TTL, c.Missing, c.Refresh}, noCopy: c.NoCopy, shared: c.Shared,
		params: []reflect.Type{reflect.TypeFor[K]()}, keyVaries: reflect.TypeFor[K]().Size() > 0,
		notFound: c.NotFound, local: c.Local, handlerType: c.Type,
	}, template.Err())
	if err != nil {
		return nil, fmt.Errorf("cache: %q: %w", c.Name, err)
	}
	return &Cache[K, V]{newSingle(t, template)}, nil
}

// Get returns the value for k, and calls load on a miss, as [Aspect] does.
func (c *Cache[K, V]) Get(ctx context.Context, k K, load func(context.Context, K) (V, error)) (V, error) {
	v, err := c.single.find(ctx, k, load)
	return *v, err
}

// GetMany returns the values that exist for ks, and calls load with those that
// are not cached, as [Batch] does.
func (c *Cache[K, V]) GetMany(ctx context.Context, ks []K, load func(context.Context, []K) (map[K]V, error)) (map[K]V, error) {
	t := c.single.table
	p, ok := t.place(ctx)
	if !ok && len(ks) > 0 {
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
	return many[K, V]{t, p, func() manyLoader[K, V] { return loader }}.get(ctx, ks, keys)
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
	inner, w := t.beginWrite(ctx)
	err = weft.ErrPanicking
	defer func() {
		if err == nil {
			w.finish(ctx, keys[0], v, t.binding.get())
		} else {
			t.space.evict(ctx, w.writes, false, driver.Eviction{Keys: keys})
		}
	}()
	return write(inner)
}

// Evict drops the entries for ks in every partition, once the context's
// transaction has committed. Call it after changing the source.
func (c *Cache[K, V]) Evict(ctx context.Context, ks ...K) {
	c.evict(ctx, c.single.table.space.evictionOf(ctx, true, func() ([]string, error) { return c.keys(ctx, ks...) }))
}

// Clear is [Cache.Evict] for every key that is cached under the name.
func (c *Cache[K, V]) Clear(ctx context.Context) { c.evict(ctx, driver.Eviction{All: true}) }

func (c *Cache[K, V]) evict(ctx context.Context, e driver.Eviction) {
	_, writes := weft.WatchWrites(ctx)
	c.single.table.space.evict(ctx, writes, true, e)
}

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
