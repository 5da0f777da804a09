// Package memstore keeps all state in the memory of one process. It is right
// for a service that runs on one node, and for tests.
package memstore

import (
	"github.com/weft/weft"
	"github.com/weft/weft/cache"
)

// An Option changes a default of [Use].
type Option func(*config)

type config struct{ cacheBytes int64 }

// CacheBytes bounds the memory that all caches take together. The default is
// 256 MiB. A value over a quarter of the bound is returned but not stored.
func CacheBytes(bytes int64) Option { return func(c *config) { c.cacheBytes = bytes } }

// Use makes this process the App's store.
func Use(options ...Option) weft.Option {
	var c config
	for _, option := range options {
		option(&c)
	}
	return cache.Use(cache.Storage{MaxBytes: c.cacheBytes})
}
