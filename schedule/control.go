package schedule

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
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

// Job describes one job. Unlike [Scheduler.Jobs], it asks the store what other nodes have done.
func (s *Scheduler) Job(ctx context.Context, name string) (Status, error) {
	j, err := s.find(name)
	if err != nil {
		return Status{}, err
	}
	if j.marks != nil {
		_, err = j.marks.updateClaimed(ctx, func(last int64) int64 { return last })
	}
	if err == nil {
		err = j.record.update(ctx, nil)
	}
	return j.status(), err
}

// Pause skips a job's ticks until [Scheduler.Resume]. If the App has a shared store or a
// datasource, the pause holds on all nodes and over restarts.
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
	kept := paused
	if j.marks != nil {
		if err := j.marks.setPaused(ctx, paused); err != nil {
			return err
		}
		_, lasting := s.store()
		kept = paused && lasting // in memory, it would outlast another node's Resume
	}
	change := Pause{Time: time.Now().UTC(), Paused: paused, By: nameOf(ctx)}
	return j.record.update(ctx, func(r *record) {
		if r.Paused && !paused && !r.Through.IsZero() && change.Time.After(r.Through) {
			r.Through, r.Returned = change.Time, nil
		}
		if was := len(r.Pauses) > 0 && r.Pauses[0].Paused; was != paused {
			r.Pauses = slices.Insert(r.Pauses[:min(len(r.Pauses), keptRuns-1)], 0, change)
		}
		r.Paused = kept
	})
}

func nameOf(ctx context.Context) string {
	caller := weft.CallerFrom(ctx)
	return redact.Clean(cmp.Or(caller.Name, caller.User), maxError)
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
	done, run := make(chan Run, 1), Run{Tick: time.Now(), Manual: true, By: nameOf(ctx)}
	if !s.steps.Go(context.Background(), func(ctx context.Context) { done <- <-j.launch(ctx, run) }) {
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
