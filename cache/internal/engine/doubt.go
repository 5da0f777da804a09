package engine

import (
	"context"
	"sync"
	"time"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/internal/tasks"
)

// A write that got no answer may take effect after its eviction. So that is repeated after
// pauses that triple, six times in 36 seconds.
const (
	firstRepeat  = 100 * time.Millisecond
	longestPause = 30 * time.Second
	maxRepeated  = 10_000 // keys of one cache; beyond it, all are evicted
)

// A target is a key, or all keys.
type target struct {
	key string
	all bool
}

func targets(e driver.Eviction) (all []target) {
	if e.All {
		return []target{{all: true}}
	}
	for _, key := range e.Keys {
		all = append(all, target{key: key})
	}
	return all
}

type repeats struct {
	mu  sync.Mutex
	due map[target]repeat // nil while no goroutine attends to it
}

type repeat struct {
	at    time.Time
	pause time.Duration
}

func (c *Cache) evictAgain(e driver.Eviction) {
	r := &c.repeats
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.due == nil {
		if !c.refreshes.Go(context.Background(), c.runRepeats) {
			return
		}
		r.due = map[target]repeat{}
	}
	e.All = e.All || len(r.due)+len(e.Keys) > maxRepeated
	for _, t := range targets(e) {
		r.due[t] = repeat{time.Now().Add(firstRepeat), firstRepeat}
	}
}

// runRepeats evicts all that is left when the App stops.
func (c *Cache) runRepeats(ctx context.Context) {
	for more := true; more; {
		stopping := !tasks.Sleep(ctx, firstRepeat)
		var e driver.Eviction
		if e, more = c.repeats.take(stopping); !isEmpty(e) {
			c.EvictNow(context.WithoutCancel(ctx), e)
		}
	}
}

func (r *repeats) take(everything bool) (e driver.Eviction, more bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	for t, next := range r.due {
		if now.Before(next.at) && !everything {
			continue
		}
		if e.All = e.All || t.all; !t.all {
			e.Keys = append(e.Keys, t.key)
		}
		if next.pause *= 3; next.pause > longestPause || everything {
			delete(r.due, t)
		} else {
			r.due[t] = repeat{now.Add(next.pause), next.pause}
		}
	}
	if len(r.due) == 0 {
		r.due = nil
	}
	return e, r.due != nil
}
