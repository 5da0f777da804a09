package schedule

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/weft/weft/fleet"
	"github.com/weft/weft/internal/tasks"
)

// store returns where records are kept, and whether that outlasts the process.
func (s *Scheduler) store() (_ fleet.Store, lasting bool) {
	if store := fleet.Of(s.app); store != nil && !s.unsupported.Load() {
		return store, true
	}
	return s.memory, false
}

func (s *Scheduler) swap(ctx context.Context, name, old, next string) (string, error) {
	store, _ := s.store()
	found, err := store.Swap(ctx, name, old, next, recordLifetime)
	if !errors.Is(err, errors.ErrUnsupported) {
		return found, err
	}
	if !s.unsupported.Swap(true) {
		s.app.Logger().WarnContext(ctx, "weft: the runs and pauses of scheduled jobs are kept in memory only", "error", err)
	}
	return s.memory.Swap(ctx, name, old, next, recordLifetime)
}

// sendSoon has a job's runs stored. However fast it runs, that costs one write a second.
func (s *Scheduler) sendSoon(r *recorder) {
	if _, lasting := s.store(); !lasting {
		_ = r.update(context.Background(), nil) // memory does not fail
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sendSoonLocked(r)
}

func (s *Scheduler) sendSoonLocked(r *recorder) {
	if s.unsent[r] = true; s.sending {
		return
	}
	s.sending = s.sender.Go(context.Background(), func(ctx context.Context) {
		for s.send(ctx) && tasks.Sleep(ctx, freshFor) {
			continue
		}
	})
}

// send reports false, and ends the sending, if nothing was left. It stops at the first failure.
func (s *Scheduler) send(ctx context.Context) bool {
	s.mu.Lock()
	all := slices.Collect(maps.Keys(s.unsent))
	s.sending = len(all) > 0
	clear(s.unsent)
	s.mu.Unlock()
	for i, r := range all {
		if r.update(ctx, nil) != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			for _, r := range all[i:] {
				s.unsent[r] = true
			}
			break
		}
	}
	return len(all) > 0
}
