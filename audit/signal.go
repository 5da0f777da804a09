package audit

import (
	"context"
	"sync"
)

// A signal wakes all who wait for it. The zero signal is ready for use.
type signal struct {
	mu    sync.Mutex
	fired chan struct{}
}

// next returns a channel that the next fire closes.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fired == nil {
		s.fired = make(chan struct{})
	}
	return s.fired
}

func (s *signal) fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fired != nil {
		close(s.fired)
		s.fired = nil
	}
}

// await waits until done reports true, or ctx ends.
func (s *signal) await(ctx context.Context, done func() bool) {
	for fired := s.next(); !done() && ctx.Err() == nil; fired = s.next() {
		select {
		case <-fired:
		case <-ctx.Done():
		}
	}
}
