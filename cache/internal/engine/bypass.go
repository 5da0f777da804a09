package engine

import (
	"sync"
	"sync/atomic"

	"github.com/weft/weft/cache/driver"
)

// bypassed holds the keys that an open transaction has changed, if no context shows that
// one. Any reader on this node may be inside it, and must see its writes.
type bypassed struct {
	any    atomic.Bool
	mu     sync.Mutex
	counts map[target]int
}

func (b *bypassed) add(e driver.Eviction) (release func()) {
	all := targets(e)
	count := func(n int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.counts == nil {
			b.counts = map[target]int{}
		}
		for _, t := range all {
			if b.counts[t] += n; b.counts[t] == 0 {
				delete(b.counts, t)
			}
		}
		b.any.Store(len(b.counts) > 0)
	}
	count(1)
	return func() { count(-1) }
}

func (b *bypassed) hasAny(keys ...string) bool {
	if !b.any.Load() {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, key := range keys {
		if b.counts[target{key: key}] > 0 {
			return true
		}
	}
	return b.counts[target{all: true}] > 0
}
