package storetest

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
)

// patience bounds the wait for work in the background, on a busy machine.
const patience = time.Minute

// A cacheRig is a fleet whose caches all have a local tier, or all have none.
type cacheRig struct {
	*fleet
	local bool
}

// A probe is a cache whose loads return what the test says.
type probe[V any] struct {
	*cache.Cache[string, V]
	rig *cacheRig
}

func open[V any](r *cacheRig, app *weft.App, config cache.Config) probe[V] {
	r.Helper()
	config.Name, config.TTL, config.Local = cmp.Or(config.Name, "c"), cmp.Or(config.TTL, 5*time.Minute), &r.local
	config.Shared = true
	c, err := cache.New[string, V](app, config)
	r.must(err)
	return probe[V]{c, r}
}

func pair[V any](r *cacheRig, config cache.Config) (a, b probe[V]) {
	r.Helper()
	return open[V](r, r.a, config), open[V](r, r.b, config)
}

func (p probe[V]) get(ctx context.Context, key string, source V) V {
	p.rig.Helper()
	got, err := p.Get(ctx, key, func(context.Context, string) (V, error) { return source, nil })
	p.rig.must(err)
	return got
}

func (p probe[V]) fail(ctx context.Context, key string, cause error) error {
	_, err := p.Get(ctx, key, func(context.Context, string) (zero V, _ error) { return zero, cause })
	return err
}

func (p probe[V]) put(ctx context.Context, key string, v V) {
	if _, err := p.Put(ctx, key, func(context.Context) (V, error) { return v, nil }); err != nil {
		p.rig.Error(err)
	}
}

// want checks what is read while the source holds the given value.
func (p probe[V]) want(ctx context.Context, key string, source, want V) {
	p.rig.Helper()
	if got := p.get(ctx, key, source); reflect.DeepEqual(got, source) {
		equalUnlessSlow(p.rig.fleet, "key "+key, got, want)
	} else {
		equal(p.rig.fleet, "key "+key, got, want)
	}
}

// wantSoon checks that the source's value is read, as soon after an eviction as is promised.
func (p probe[V]) wantSoon(ctx context.Context, evicted time.Time, key string, source V) {
	p.rig.Helper()
	for {
		age := time.Since(evicted)
		got := p.get(ctx, key, source)
		if reflect.DeepEqual(got, source) {
			return
		}
		if p.rig.a == p.rig.b || age > staleBound {
			p.rig.Fatalf("key %q: got %+v, %v after its eviction; want %+v", key, got, age, source)
		}
		time.Sleep(5 * time.Millisecond)
	}
}
