// Package schedule runs methods by the clock.
//
//	//weft:schedule cron="0 0 10 * * ?" zone=GMT+08
//	//weft:lock name=purge
//	func (u *Users) doPurge(ctx context.Context) error
//
// Without a lock a job runs on each node. With one it runs once for each tick,
// over all nodes and by the lock store's clock. A job never overlaps itself, and
// delays no other. Ticks that pass while it runs, or while no node does, are
// not made up for.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/internal/tick"
)

const (
	// maxAsking bounds the jobs that ask the store at once, as thousands may share a tick.
	maxAsking = 8
	maxName   = 200
	// cancelGrace lets a cancelled job release its lock while the store is still
	// open. It is within what [weft.App.Stop] allows a hook.
	cancelGrace = 40 * time.Millisecond
)

// ErrRunning is returned by [Scheduler.RunNow] for a job that is running on this node.
var ErrRunning error = &weft.Error{Code: weft.Conflict, Message: "the job is running"}

// A Scheduler holds an App's jobs, and runs them between Start and Stop. It is
// safe for concurrent use.
type Scheduler struct {
	app      *weft.App
	setUp    sync.Once
	setUpErr error
	steps    tasks.Group
	asking   chan struct{}

	mu               sync.Mutex
	jobs             map[string]*job
	drafts           map[string]*draft
	started, stopped bool
}

// Of returns the App's Scheduler.
func Of(app *weft.App) (*Scheduler, error) {
	s := weft.Ensure(app, "", &Scheduler{
		app: app, asking: make(chan struct{}, maxAsking), jobs: map[string]*job{}, drafts: map[string]*draft{},
	})
	s.setUp.Do(func() {
		// A hook that is added while the App starts comes last. So jobs begin when
		// all that they need has, and end before any of it does.
		s.setUpErr = app.AddHook(context.Background(), weft.Hook{Name: "schedule", Start: func(ctx context.Context) error {
			return app.AddHook(ctx, weft.Hook{Name: "schedule", Start: s.start, Stop: s.stop})
		}})
	})
	return s, s.setUpErr
}

func (s *Scheduler) start(context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = true
	for _, j := range s.jobs {
		j.start()
	}
	return nil
}

// stop lets running jobs finish until ctx ends, and then cancels them.
func (s *Scheduler) stop(ctx context.Context) error {
	s.mu.Lock()
	s.stopped = true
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

// A Job is a function to run by the clock, without a directive.
type Job struct {
	// Name is the same on every node, and no other job has it.
	Name    string
	Timings []Timing
	// Fleet runs each tick on one node only, and needs a store for locks. To keep
	// a slow run from overlapping the next tick's on another node, take a lock in Run.
	Fleet bool
	Run   func(context.Context) error
}

// Add adds a job. It is what //weft:schedule does.
func (s *Scheduler) Add(j Job) error {
	if j.Name == "" || j.Run == nil || len(j.Timings) == 0 {
		return fmt.Errorf("schedule: job %q is incomplete; set its Name, Timings and Run", j.Name)
	}
	added := &job{scheduler: s, name: j.Name, call: j.Run}
	var err error
	for _, timing := range j.Timings {
		t, timingErr := newTrigger(timing)
		added.triggers, err = append(added.triggers, t), errors.Join(err, timingErr)
	}
	if err == nil {
		err = s.add(added, j.Fleet)
	}
	if err != nil {
		return fmt.Errorf("schedule: job %.200q: %w", j.Name, err)
	}
	return nil
}

func (s *Scheduler) add(j *job, isFleet bool) error {
	j.referee = &solo{}
	if isFleet {
		ledger, ok := tick.Lookup[tick.Ledger](s.app)
		if !ok {
			return errors.New("a fleet's job needs a store for locks; pass one to weft.New")
		}
		j.referee = newFleet(ledger, fmt.Sprintf("%s %q", s.app.Name(), j.name), j.triggers)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.admitLocked(j.name); err != nil {
		return err
	}
	delete(s.drafts, j.name)
	s.jobs[j.name] = j
	for _, outcome := range []Outcome{Succeeded, Failed, Skipped} {
		j.counter(outcome) // so that each series starts at zero
	}
	if s.started {
		j.start()
	}
	return nil
}

func (s *Scheduler) admitLocked(name string) error {
	switch {
	case s.stopped:
		return weft.ErrStopped
	case strings.TrimSpace(name) == "" || len(name) > maxName:
		return fmt.Errorf("the job's name has %d bytes; give it from 1 to %d, not all spaces", len(name), maxName)
	case s.jobs[name] != nil:
		return nameTaken(name)
	}
	return nil
}

func nameTaken(name string) error {
	return fmt.Errorf("another job is named %q; give this one its own name, or weave each value with a weft.Instance", name)
}

func (s *Scheduler) find(name string) (*job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j := s.jobs[name]; j != nil {
		return j, nil
	}
	return nil, weft.Errorf(weft.NotFound, "there is no job %q", name)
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
	if f, ok := j.referee.(*fleet); ok {
		_, err = f.updateClaimed(ctx, func(last int64) int64 { return last })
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
	return j.referee.setPaused(ctx, paused)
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
	if !started {
		return Run{}, weft.Errorf(weft.Unavailable, "the service has not started")
	}
	if !j.busy.CompareAndSwap(false, true) {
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
