package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/tasks"
)

const (
	// staleBound is the longest that a node serves what another has evicted.
	staleBound = time.Second
	// restAfterFailure is how long calls pass a failed store by, before one tries it again.
	restAfterFailure = time.Second
	// retryEvery paces the background work's attempts.
	retryEvery = 100 * time.Millisecond
)

// A link is an engine's connection to the shared tier.
type link struct {
	Shared
	engine   *engine
	origin   string
	maxValue int
	workers  tasks.Group
	wake     chan struct{} // there are missed evictions

	rewound   atomic.Bool               // the follower's cursor is from another history
	restUntil atomic.Pointer[time.Time] // nil while the store is up
}

func openLink(e *engine, shared Shared, maxValue int) (*link, error) {
	l := &link{Shared: shared, engine: e, origin: rand.Text()[:12], maxValue: maxValue, wake: make(chan struct{}, 1)}
	ctx := context.Background()
	f, h := &follower{link: l}, &historian{link: l}
	if err := h.check(ctx); err != nil {
		return nil, err
	}
	if err := f.step(ctx); err != nil {
		return nil, err
	}
	l.workers.Go(ctx, f.run)
	l.workers.Go(ctx, h.run)
	l.workers.Go(ctx, l.retryEvictions)
	return l, nil
}

func (l *link) close(ctx context.Context) error {
	return errors.Join(l.workers.Stop(ctx), l.flushEvictions(ctx))
}

// up reports whether to try the store. After a rest it lets one caller through.
func (l *link) up() bool {
	until := l.restUntil.Load()
	return until == nil || time.Until(*until) <= 0 && l.restUntil.CompareAndSwap(until, new(time.Now().Add(restAfterFailure)))
}

// note records how a call to the store went, and reports whether it succeeded.
func (l *link) note(ctx context.Context, err error) bool {
	switch {
	case err == nil:
		if l.restUntil.Load() != nil && l.restUntil.Swap(nil) != nil {
			l.engine.logger().InfoContext(ctx, "weft: the cache's store answers again")
		}
	case ctx.Err() == nil: // or else the caller is at fault
		if l.restUntil.Swap(new(time.Now().Add(restAfterFailure))) == nil {
			l.engine.logger().WarnContext(ctx, "weft: the cache's store has failed, and is passed by", "error", err)
		}
	}
	return err == nil
}

// reachable returns the link if a cache can use the shared tier now. While it
// has missed evictions, what is there may be stale.
func (s *space) reachable() *link {
	if l := s.engine.link; l != nil && !s.backlog.waiting.Load() && l.up() {
		return l
	}
	return nil
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
