// Package memstore keeps all state in the memory of one process. It is right
// for a service that runs on one node, and for tests.
package memstore

import (
	"cmp"
	"errors"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/internal/expiring"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
)

const defaultDedupeBytes = 128 << 20

// An Option changes a default of [Use].
type Option func(*config)

type config struct {
	cacheBytes, dedupeBytes int64
	limitKeys               int
}

// CacheBytes bounds the memory that all caches take together. The default is
// 256 MiB. A value over a quarter of the bound is returned but not stored.
func CacheBytes(bytes int64) Option { return func(c *config) { c.cacheBytes = bytes } }

// LimitKeys bounds how many clients and keys all limits count together. The
// default is 262,144. Beyond it, those that have used least are forgotten.
func LimitKeys(n int) Option { return func(c *config) { c.limitKeys = n } }

// DedupeBytes bounds the memory for submissions and their results. The default
// is 128 MiB. Beyond it, new submissions are refused.
func DedupeBytes(bytes int64) Option { return func(c *config) { c.dedupeBytes = bytes } }

// Use makes this process the App's store.
func Use(options ...Option) weft.Option {
	var c config
	for _, option := range options {
		option(&c)
	}
	return weft.GeneralStore(func(app *weft.App) error {
		if c.dedupeBytes < 0 {
			return errors.New("memstore: DedupeBytes is negative; give a size, or 0 for the default")
		}
		return weft.Options(
			cache.UseMemory(driver.Bounds{MaxBytes: c.cacheBytes}),
			limit.UseMemory(limit.Bounds{MaxKeys: c.limitKeys}),
			dedupe.UseStore(expiring.New(cmp.Or(c.dedupeBytes, defaultDedupeBytes))),
			lock.UseStore(newLocks()),
		)(app)
	})
}
