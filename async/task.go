package async

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
)

// A phase is how far a task has come. It may skip some, and never goes back.
type phase uint8

const (
	awaitingCommit phase = iota
	delayed
	awaitingRoom
	queued
	running
	done
)

// A task is one submission, from then until its result has been seen or reported.
// Its engine's lock guards all that changes and is not atomic.
type task struct {
	_        [0]func() // or Go would compile an equality function for each type of Future
	runner   *Runner
	job      job
	detached context.Context

	made      atomic.Pointer[cancelable] // see taskContext
	ended     atomic.Bool                // its context has
	succeeded atomic.Bool                // lets Wait do without the lock

	list       *list
	prev, next *task
	extras     *extras
	places     *places // of the goroutine that runs it; nil if that is no executor's
	phase      phase
	paused     bool // it waits for a task, and its place is free
	returned   bool // the job's result is set
	canceled   bool // by its future
	quiet      bool // its error needs no report, or has had one
	wasDelayed bool // it counts towards maxDelayed
}

// extras are what most tasks never need.
type extras struct {
	err              error
	reached          [done + 1]chan struct{} // made on demand
	awaited          *txn.Writes             // while it awaits a commit
	timer            *time.Timer             // of its delay
	due              time.Time               // of its start, and then of its report
	waits            int                     // how many of its goroutines wait for a task
	lender, borrower *task                   // see [task.borrow]
	repaid           chan struct{}           // closed when it has no borrower any more
	watchers         int
	describing       sync.Mutex // held while a report reads the arguments
}

func (t *task) ensureExtras() *extras {
	if t.extras == nil {
		t.extras = &extras{}
	}
	return t.extras
}

// reaches returns a channel that is closed when the task has come so far.
func (t *task) reaches(p phase) <-chan struct{} {
	x := t.ensureExtras()
	if x.reached[p] == nil {
		if x.reached[p] = make(chan struct{}); t.phase >= p {
			close(x.reached[p])
		}
	}
	return x.reached[p]
}

// advance moves the task on, and into a list or, if that is nil, out of all.
func (t *task) advance(to phase, into *list) {
	from := t.phase
	t.phase = to
	if into == nil {
		t.unlist()
	} else {
		into.take(t)
	}
	if x := t.extras; x != nil {
		if x.timer != nil {
			x.timer.Stop()
		}
		x.awaited, x.timer = nil, nil
		for _, signal := range x.reached[from+1 : to+1] {
			if signal != nil {
				close(signal)
			}
		}
	}
	if t.wasDelayed && to >= queued {
		t.wasDelayed = false
		t.runner.engine.delayed--
	}
	if from == queued {
		t.runner.executor.dispatch()
	}
}

// run runs the task, unless it has begun or is resolved. The lock is released
// meanwhile, and is held again even if the job calls runtime.Goexit.
func (t *task) run(in *places) {
	if t.phase >= running {
		return
	}
	e := t.runner.engine
	t.places = in
	t.advance(running, &e.others)
	e.busy++
	e.mu.Unlock()
	weft.Protect(func() error { return t.job.run(t.context(), t.job.args, t.job.result) }, func(err error) {
		gaveUp := err != nil && errors.Is(err, context.Canceled)
		e.mu.Lock()
		if t.phase == running { // or else Stop has given up on it
			t.returned, t.quiet = true, t.canceled && gaveUp
			t.resolve(err)
		}
		if t.extras != nil && in != nil {
			t.awaitBorrower()
		}
		e.idle()
	})
}

// abandon resolves the task if it has not begun.
func (t *task) abandon(err error) {
	if t.phase < running {
		t.resolve(err)
	}
}

// withdraw is abandon for an outcome that the application has asked for.
func (t *task) withdraw(err error) {
	if t.phase < running {
		t.quiet = true
		t.resolve(err)
	}
}

func (t *task) resolve(err error) {
	e := t.runner.engine
	t.runner.ends.count(t.phase == running, err)
	t.endContext()
	t.advance(done, nil)
	if err == nil {
		t.succeeded.Store(true)
	} else {
		t.ensureExtras().err = err
		t.queueReport()
	}
	e.unresolved--
	e.wake()
}
