package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
)

// An operation is the ith use of a feature's plain API.
type operation func(ctx context.Context, i int) error

// A feature makes an operation on so many keys, or with values of so many bytes.
type feature struct {
	name  string
	sizes []int
	setUp func(app *weft.App, size int) (operation, error)
}

func features() []feature {
	keys, bytes := []int{100, 10_000, 1_000_000}, []int{100, 10_000, 1_000_000}
	nothing := func(context.Context) error { return nil }
	return []feature{
		{"cache-keys", keys, func(app *weft.App, n int) (operation, error) {
			return cacheReads(app, 100, func(i int) int { return i % n }, false)
		}},
		{"cache-hit-bytes", bytes, func(app *weft.App, n int) (operation, error) {
			return cacheReads(app, n, func(i int) int { return i % 16 }, false)
		}},
		{"cache-evict-and-load-bytes", bytes, func(app *weft.App, n int) (operation, error) {
			return cacheReads(app, n, func(i int) int { return i % 128 }, true)
		}},
		{"cache-tenants", keys, func(app *weft.App, n int) (operation, error) {
			read, err := cacheReads(app, 100, func(int) int { return 0 }, false)
			return func(ctx context.Context, i int) error {
				return read(weft.WithCaller(ctx, weft.Caller{Tenant: strconv.Itoa(i % n)}), i)
			}, err
		}},
		{"limit-keys", keys, func(app *weft.App, n int) (operation, error) {
			l, err := limit.New(app, limit.Rule{Name: "wide", Count: 1 << 30, Per: time.Hour})
			return func(ctx context.Context, i int) error {
				_, err := l.Allow(ctx, strconv.Itoa(i%n))
				return err
			}, err
		}},
		{"dedupe-new", keys[:1], func(app *weft.App, _ int) (operation, error) {
			g, err := dedupe.New(app, dedupe.Config{Name: "wide", Within: 100 * time.Millisecond})
			return func(ctx context.Context, i int) error { return g.Do(weft.AsSystem(ctx), strconv.Itoa(i), nothing) }, err
		}},
		{"lock-names", []int{1, 1_000_000}, func(app *weft.App, n int) (operation, error) {
			l, err := lock.Of(app)
			return func(ctx context.Context, i int) error {
				return l.Do(ctx, lock.Config{Name: strconv.Itoa(i % n), Wait: time.Minute}, nothing)
			}, err
		}},
	}
}

func cacheReads(app *weft.App, size int, key func(int) int, evict bool) (operation, error) {
	c, err := cache.New[int, []byte](app, cache.Config{Name: "wide", TTL: time.Hour})
	return func(ctx context.Context, i int) error {
		if evict {
			c.Evict(ctx, key(i))
		}
		got, err := c.Get(ctx, key(i), func(context.Context, int) ([]byte, error) { return make([]byte, size), nil })
		if len(got) != size {
			return wrongResult(int64(i), err)
		}
		return nil
	}, err
}

// BenchmarkWide looks for cliffs: it times each feature on both stores, with one
// caller and 64, over four orders of size. Nothing is warmed up, so with many keys
// it times mostly their first use.
func BenchmarkWide(b *testing.B) {
	for _, f := range features() {
		for _, on := range []struct {
			name  string
			store store
		}{{"memory", inMemory}, {"redis", overRedis}} {
			for _, size := range f.sizes {
				for _, callers := range []int{1, 64} {
					b.Run(fmt.Sprintf("%s=%d/%s/callers=%d", f.name, size, on.name, callers), func(b *testing.B) {
						if err := timeFeature(b, f, on.store, size, callers); err != nil {
							b.Fatal(err)
						}
					})
				}
			}
		}
	}
}

func timeFeature(b *testing.B, f feature, s store, size, callers int) (err error) {
	r := &rig{}
	defer func() { err = errors.Join(err, r.close()) }()
	var op operation
	if err := s.start(r, func(app *weft.App, _ ...weft.WeaveOption) (err error) {
		op, err = f.setUp(app, size)
		return err
	}); err != nil {
		return err
	}
	var next atomic.Int64
	b.ResetTimer()
	defer b.StopTimer()
	_, err = benchCase{callers: callers}.time(func(ctx context.Context, _ int) (err error) {
		for i := next.Add(1); i <= int64(b.N) && err == nil; i = next.Add(1) {
			err = op(ctx, int(i))
		}
		return err
	}, 1)
	return err
}
