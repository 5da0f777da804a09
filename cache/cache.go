package cache

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/engine"
	"github.com/weft/weft/internal/value"
	"github.com/weft/weft/key"
)

// Config sets up a [Cache]. Name and TTL are required; each field is as in [Options].
type Config struct {
	Name     string
	TTL      time.Duration
	Missing  time.Duration
	NotFound error
	Refresh  time.Duration
	Stale    time.Duration
	Shared   bool
	NoCopy   bool
	Local    *bool
	Type     string
}

// A Cache is what the directives do, as a plain API. Caches with the same name and
// types have the same entries.
type Cache[K comparable, V any] struct {
	reader *reader
	writer *engine.Writer
	keyOf  func(context.Context, K) key.Item
	many   engine.Many
	batch  engine.Method
}

// New returns a cache from K to V in the App's store.
func New[K comparable, V any](app *weft.App, config Config) (*Cache[K, V], error) {
	return newCache[K, V](app, config, nil)
}

func newCache[K comparable, V any](app *weft.App, config Config, tags *engine.Tags) (_ *Cache[K, V], err error) {
	form := key.Of[K]().Form
	c := &Cache[K, V]{keyOf: form.Getters()[0].(func(context.Context, K) key.Item)}
	if c.reader, err = newReader(app, nil, engine.Plain, form, tags, nil, reflect.TypeFor[K](), reflect.TypeFor[V](), &config); err != nil {
		return nil, fmt.Errorf("cache: %q: %w", config.Name, err)
	}
	ids := reflect.TypeFor[[]K]()
	c.many, c.batch.ArgsType = engine.Many{Key: key.FormOf(ids).Each(nil), Result: reflect.TypeFor[map[K]V]()}, value.ArgsOf(ids)
	c.writer = &engine.Writer{Cache: c.reader.cache, Key: form, Codec: c.reader.codec, FlatArgs: c.reader.method.ArgsType.Flat()}
	return c, c.writer.Init(nil)
}

// Get returns the value for k, and calls load on a miss, as [Aspect] does.
func (c *Cache[K, V]) Get(ctx context.Context, k K, load func(context.Context, K) (V, error)) (V, error) {
	r := c.reader
	place, values := r.Place(ctx), []key.Item{c.keyOf(ctx, k)}
	var err error
	result := r.Hit(&place, values)
	if result == nil {
		result, err = r.Get(ctx, place, values, engine.Call{Method: &r.method, Args: new(k), Body: untyped(load)})
	}
	return *result.(*V), err
}

// GetMany returns the values that exist for ks, and calls load with those that
// are not cached, as [Batch] does.
func (c *Cache[K, V]) GetMany(ctx context.Context, ks []K, load func(context.Context, []K) (map[K]V, error)) (map[K]V, error) {
	var found map[K]V
	err := c.reader.GetMany(ctx, &c.many, engine.Call{Method: &c.batch, Args: &ks, Body: untyped(load)}, &found)
	return found, err
}

// Put calls write, which changes the source and returns the new value, and then does
// what [Put] does. It takes a function so that it can tell whether another write of k
// overlapped this one.
func (c *Cache[K, V]) Put(ctx context.Context, k K, write func(context.Context) (V, error)) (V, error) {
	var v V
	err := c.writer.Do(ctx, engine.Write{
		Run: func(ctx context.Context) (err error) {
			v, err = write(ctx)
			return err
		},
		KeyInput: &k,
		Result:   &v,
	})
	return v, err
}

// Evict drops the entries for ks in every partition, once the context's
// transaction has committed. Call it after changing the source.
func (c *Cache[K, V]) Evict(ctx context.Context, ks ...K) {
	c.writer.Evict(ctx, func() ([]string, error) { return c.many.Key.Keys(ctx, &ks) })
}

// Clear is [Cache.Evict] for every key that is cached under the name.
func (c *Cache[K, V]) Clear(ctx context.Context) { c.writer.Evict(ctx, nil) }

func untyped[A, R any](load func(context.Context, A) (R, error)) weft.UntypedFunc {
	return func(ctx context.Context, args, result any) (err error) {
		*result.(*R), err = load(ctx, *args.(*A))
		return err
	}
}
