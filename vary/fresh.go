package vary

import (
	"context"
	"errors"
	"sync/atomic"
)

var errFresh = errors.New("vary: the caller needs a fresh result")

type fresh struct {
	cache string
	outer *fresh
	ended atomic.Bool
}

// Fresh returns a context whose calls get no stored results until end is called. That
// holds for the caches whose [Tracker] has the given name or, if that is "", for all. It
// is for code that is about to change what it reads, such as the holder of a lock.
func Fresh(ctx context.Context, cache string) (_ context.Context, end func()) {
	s := *stateOf(ctx)
	for s.fresh != nil && s.fresh.ended.Load() {
		s.fresh = s.fresh.outer
	}
	f := &fresh{cache: cache, outer: s.fresh}
	s.fresh = f
	return s.in(ctx), func() { f.ended.Store(true) }
}

func (f *fresh) covers(cache string) bool {
	for ; f != nil; f = f.outer {
		if (f.cache == "" || f.cache == cache) && !f.ended.Load() {
			return true
		}
	}
	return false
}
