package schedule

import (
	"context"
	"maps"
	"slices"

	"github.com/weft/weft"
)

// ErrRunning is returned by [Scheduler.RunNow] for a job that is running on this node.
var ErrRunning error = &weft.Error{Code: weft.Conflict, Message: "the job is running"}

func (s *Scheduler) find(name string) (*job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j := s.jobs[name]; j != nil {
		return j, nil
	}
	return nil, weft.Errorf(weft.NotFound, "there is no job %q; use its whole name, as it is listed", name)
}

// Jobs describes the jobs as this node sees them, sorted by name.
func (s *Scheduler) Jobs() []Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []Status
	for _, name := range slices.Sorted(maps.Keys(s.jobs)) {
		all = append(all, s.jobs[name].status())
	}
	return all
}

// Job describes one job. Unlike [Scheduler.Jobs], it asks the store whether
// another node has paused or resumed it.
func (s *Scheduler) Job(ctx context.Context, name string) (Status, error) {
	j, err := s.find(name)
	if err != nil {
		return Status{}, err
	}
	if j.fleet != nil {
		_, err = j.fleet.updateClaimed(ctx, func(last int64) int64 { return last })
	}
	return j.status(), err
}

// Pause lets a job's ticks pass until [Scheduler.Resume]. A job that runs once
// over all nodes is paused on all of them, and stays so over restarts.
func (s *Scheduler) Pause(ctx context.Context, name string) error {
	return s.setPaused(ctx, name, true)
}

// Resume ends a pause.
func (s *Scheduler) Resume(ctx context.Context, name string) error {
	return s.setPaused(ctx, name, false)
}

func (s *Scheduler) setPaused(ctx context.Context, name string, paused bool) error {
	j, err := s.find(name)
	if err != nil {
		return err
	}
	if j.fleet != nil {
		return j.fleet.setPaused(ctx, paused)
	}
	j.paused.Store(paused)
	return nil
}

// RunNow runs a job on this node, paused or not and under its lock if it has
// one, and returns how it went. If ctx ends first, the run goes on.
func (s *Scheduler) RunNow(ctx context.Context, name string) (Run, error) {
	j, err := s.find(name)
	if err != nil {
		return Run{}, err
	}
	s.mu.Lock()
	started := s.started
	s.mu.Unlock()
	switch {
	case !started:
		return Run{}, weft.Errorf(weft.Unavailable, "the service has not started")
	case s.app.Stopping():
		return Run{}, weft.ErrStopped
	case !j.busy.CompareAndSwap(false, true):
		return Run{}, ErrRunning
	}
	done := make(chan Run, 1)
	if !s.steps.Go(context.Background(), func(ctx context.Context) { done <- <-j.launch(ctx, true) }) {
		j.busy.Store(false)
		return Run{}, weft.ErrStopped
	}
	select {
	case r := <-done:
		return r, nil
	case <-ctx.Done():
		return Run{}, ctx.Err()
	}
}
