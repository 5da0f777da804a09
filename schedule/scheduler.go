package schedule

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/internal/process"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/lock"
)

const (
	// maxAsking bounds the jobs that ask the store at once, as thousands may share a tick.
	maxAsking = 8
	maxName   = 1024
)

// A Scheduler holds an App's jobs, and runs them between Start and Stop. It is
// safe for concurrent use.
type Scheduler struct {
	app      *weft.App
	setUp    sync.Once
	setUpErr error
	steps    tasks.Group
	asking   chan struct{}
	id, node string

	memory      fleet.Store // for records, if the App has no other place
	unsupported atomic.Bool // the place that it has can keep none
	sender      tasks.Group

	mu      sync.Mutex
	jobs    map[string]*job
	claimed map[string]bool // the names of jobs that are being woven
	started bool
	unsent  map[*recorder]bool
	sending bool
}

// Of returns the App's Scheduler.
func Of(app *weft.App) (*Scheduler, error) {
	s := weft.Ensure(app, "", &Scheduler{
		app: app, asking: make(chan struct{}, maxAsking), jobs: map[string]*job{}, claimed: map[string]bool{},
		memory: fleet.Memory(), unsent: map[*recorder]bool{},
	})
	s.setUp.Do(func() {
		s.id, s.node = rand.Text()[:12], process.Name()
		app.AddCarrier(tickCarrier())
		s.setUpErr = s.joinApp()
	})
	return s, s.setUpErr
}

// A Job is a function to run by the clock, without a directive.
type Job struct {
	// Name is the same on every node, and no other job has it.
	Name    string
	Timings []Timing
	// Fleet runs each tick on one node only, and needs a store for locks. To keep
	// a slow run from overlapping the next tick's on another node, take a lock in Run.
	Fleet  bool
	Missed Missed
	Run    func(context.Context) error
}

// Add adds a job. It is what //weft:schedule does.
func (s *Scheduler) Add(j Job) error {
	if j.Name == "" || j.Run == nil || len(j.Timings) == 0 {
		return fmt.Errorf("schedule: job %q is incomplete; set its Name, Timings and Run", j.Name)
	}
	added := &job{scheduler: s, name: j.Name, call: j.Run, missed: j.Missed}
	var err error
	for _, timing := range j.Timings {
		t, timingErr := newTrigger(timing)
		added.triggers, err = append(added.triggers, t), errors.Join(err, timingErr)
	}
	if err == nil {
		err = added.checkMissed(j.Fleet)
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
	j.record.scheduler, j.record.name = s, j.name
	if isFleet {
		locker, err := lock.Of(s.app)
		if err != nil {
			return errors.New("a fleet's job needs a store for locks; pass memstore.Use(), sqlstore.Use(config) or redisstore.Use(url) to weft.New")
		}
		j.marks = newMarks(locker.Ledger(), j)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.method != "" {
		delete(s.claimed, j.name)
	}
	if err := s.admitLocked(j.name); err != nil {
		return err
	}
	s.jobs[j.name] = j
	for _, outcome := range []Outcome{Succeeded, Failed, Skipped} {
		j.counter(outcome) // so that each series starts at zero
	}
	s.app.Gauge(weft.Series{Metric: "schedule.last_success", Of: j.name}, func() int64 {
		var status Status
		j.record.describe(&status)
		return max(status.LastSuccess.Unix(), 0)
	})
	if j.missed != Skip {
		s.app.AddCheck("schedule "+j.name, func() error { return j.checkStore(context.Background()) })
	}
	if _, lasting := s.store(); s.started && lasting {
		s.sendSoonLocked(&j.record)
	}
	if s.started {
		j.start()
	}
	return nil
}

func (s *Scheduler) admitLocked(name string) error {
	switch {
	case s.app.Stopping():
		return weft.ErrStopped
	case strings.TrimSpace(name) == "" || len(name) > maxName:
		return fmt.Errorf("the job's name has %d bytes; give it from 1 to %d, not all spaces", len(name), maxName)
	case s.jobs[name] != nil || s.claimed[name]:
		return fmt.Errorf("another job is named %q; give this one its own name, or weave each value with a weft.WithInstance", name)
	}
	return nil
}
