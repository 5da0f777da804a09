package lock

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/weft/weft"
)

// holds are those of a Locker that are held or being asked for, one for each call
// under way.
type holds struct {
	mu   sync.Mutex
	all  map[*hold]struct{}
	none chan struct{} // made by drain; closed when the last has gone
}

// add reports false once the App is stopping.
func (s *holds) add(h *hold) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.none != nil {
		return false
	}
	if s.all == nil {
		s.all = map[*hold]struct{}{}
	}
	s.all[h] = struct{}{}
	return true
}

func (s *holds) remove(h *hold) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.all, h); s.none != nil && len(s.all) == 0 {
		close(s.none)
	}
}

// drain refuses new holds, and waits for the rest until ctx ends. It then cancels
// their holders, but releases nothing, as they may still be running.
func (s *holds) drain(ctx context.Context) error {
	s.mu.Lock()
	s.none = make(chan struct{})
	waiting := len(s.all) > 0
	s.mu.Unlock()
	if !waiting {
		return nil
	}
	select {
	case <-s.none:
	case <-ctx.Done():
	}
	s.mu.Lock()
	left := slices.Collect(maps.Keys(s.all))
	s.mu.Unlock()
	for _, h := range left {
		h.mu.Lock()
		h.loseLocked(weft.ErrStopped)
		h.mu.Unlock()
	}
	if len(left) > 0 {
		return fmt.Errorf("locks are still held (%d), and their holders are cancelled: %w", len(left), ctx.Err())
	}
	return nil
}
