package cache

import (
	"cmp"
	"errors"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/engine"
)

const (
	defaultMaxBytes      = 256 << 20
	defaultMaxEntryBytes = 4 << 20
)

// UseStore keeps the App's caches in a store that all nodes share, behind a tier
// in memory. It is for authors of stores; applications call the store's own Use.
func UseStore(store driver.Store, bounds driver.Bounds) weft.Option {
	if store == nil {
		return func(*weft.App) error {
			return errors.New("cache: the store is nil; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
		}
	}
	return weft.StoreFor("cache", func(app *weft.App) error { return install(app, store, bounds) })
}

// UseLog is [UseStore] for a store that shares only evictions.
func UseLog(log driver.Log, bounds driver.Bounds) weft.Option {
	return weft.StoreFor("cache", func(app *weft.App) error { return install(app, log, bounds) })
}

// UseMemory is [UseStore] for a store of one process, which needs only the tier in memory.
func UseMemory(bounds driver.Bounds) weft.Option {
	return weft.StoreFor("cache", func(app *weft.App) error { return install(app, nil, bounds) })
}

func install(app *weft.App, store driver.Log, bounds driver.Bounds) error {
	if bounds.MaxBytes < 0 || bounds.MaxEntryBytes < 0 {
		return errors.New("cache: a bound is negative; give a size in bytes, or 0 for the default")
	}
	bounds.MaxBytes, bounds.MaxEntryBytes = cmp.Or(bounds.MaxBytes, defaultMaxBytes), cmp.Or(bounds.MaxEntryBytes, defaultMaxEntryBytes)
	return engine.Install(app, store, bounds)
}
