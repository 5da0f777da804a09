package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft"
)

// cancelGrace lets a cancelled job release its lock while the store is still
// open. It is within what [weft.App.Stop] allows a hook.
const cancelGrace = 40 * time.Millisecond

const hookName = "schedule"

// joinApp adds the scheduler's hook while the App starts, so that it comes last:
// jobs begin when all that they need has. They end before any of it stops.
func (s *Scheduler) joinApp() error {
	return s.app.AddHook(context.Background(), weft.Hook{Name: hookName, Start: func(ctx context.Context) error {
		return s.app.AddHook(ctx, weft.Hook{Name: hookName, Start: s.start, Drain: s.stop, Stop: s.sendLast})
	}})
}

func (s *Scheduler) start(context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = true
	for _, j := range s.jobs {
		j.start()
	}
	if _, lasting := s.store(); lasting { // so that a status, and the gauge, are right before the first tick
		for _, j := range s.jobs {
			s.sendSoonLocked(&j.record)
		}
	}
	return nil
}

// sendLast stores the runs that are still unsent. They are only history, so it does not wait
// for the end of an outage.
func (s *Scheduler) sendLast(ctx context.Context) error {
	err := s.sender.Stop(ctx)
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	s.send(ctx)
	return err
}

// stop lets running jobs finish until ctx ends, and then cancels them.
func (s *Scheduler) stop(ctx context.Context) error {
	s.mu.Lock()
	for _, j := range s.jobs {
		j.stop()
	}
	s.mu.Unlock()
	err := s.steps.Drain(ctx)
	if err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
	defer cancel()
	if s.steps.Drain(ctx) != nil {
		return fmt.Errorf("jobs were cancelled, and have not all returned: %w", err)
	}
	return fmt.Errorf("jobs were cancelled: %w", err)
}
