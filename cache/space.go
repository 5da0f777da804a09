package cache

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/localcache"
)

// warnEvery keeps a fault that recurs on every call from flooding the log.
const warnEvery = time.Minute

// A space is one named cache: what is evicted and cleared together.
type space struct {
	engine *engine
	name   string
	local  *localcache.Space
	roster roster

	nextWarning atomic.Int64 // Unix time

	mu      sync.Mutex
	flights map[flightKey]seat
}

// evict drops every copy of the keys, once the context's transaction has committed.
func (s *space) evict(ctx context.Context, keys []string) {
	weft.AfterCommit(ctx, func(context.Context) {
		for _, key := range keys {
			s.local.Evict(key)
		}
	})
}

// clear is evict for all keys.
func (s *space) clear(ctx context.Context) {
	weft.AfterCommit(ctx, func(context.Context) { s.local.Clear() })
}

// clearInstead is for a write that has happened but whose key cannot be built.
// To fail the call would misreport the write, and to do nothing would leave its
// entry stale.
func (s *space) clearInstead(ctx context.Context, err error) {
	s.warn(ctx, "a key could not be built, so the whole cache is cleared", err)
	s.clear(ctx)
}

func (s *space) warn(ctx context.Context, message string, err error) {
	now, next := time.Now(), s.nextWarning.Load()
	if now.Unix() >= next && s.nextWarning.CompareAndSwap(next, now.Add(warnEvery).Unix()) {
		s.engine.logger().LogAttrs(ctx, slog.LevelWarn, "weft: "+message, slog.String("cache", s.name), slog.Any("error", err))
	}
}
