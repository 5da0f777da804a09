package async

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft"
)

const defaultWorkers, defaultQueue = 64, 10_000

// A Policy says what a submission does when its pool is full.
type Policy int

// The policies.
const (
	// Block waits for room until the caller's context ends.
	Block Policy = iota
	// Fail gives the task the result [ErrFull].
	Fail
	// RunInCaller runs the task before the submission returns.
	RunInCaller
)

// A Pool is an executor with a bounded number of workers and a bounded queue. It
// has goroutines only while it has work.
type Pool struct {
	Name string
	// Workers is how many tasks run at once. Default: 64.
	Workers int
	// Queue is how many more may wait. Default: 10,000.
	Queue    int
	WhenFull Policy
}

// Use gives the App pools.
func Use(pools ...Pool) weft.Option {
	return func(app *weft.App) (errs error) {
		for _, p := range pools {
			if p.Workers < 0 || p.Queue < 0 || p.WhenFull < Block || p.WhenFull > RunInCaller {
				errs = errors.Join(errs, fmt.Errorf("async: pool %q has a negative size or an unknown policy; leave a field zero for its default", p.Name))
				continue
			}
			errs = errors.Join(errs, register(app, p.Name, newPool(p)))
		}
		return errs
	}
}

type pool struct {
	Pool
	*places
	queue    list
	overflow list // tasks whose submitters wait for room, and delayed ones that are due
	starting bool // a worker has yet to take its first
}

func newPool(config Pool) *pool {
	config.Workers, config.Queue = cmp.Or(config.Workers, defaultWorkers), cmp.Or(config.Queue, defaultQueue)
	return &pool{Pool: config, places: newPlaces(config.Workers)}
}

// hasRoom does not count the tasks that free workers are about to take.
func (p *pool) hasRoom() bool { return p.queue.len-max(p.Workers-p.working, 0) < p.Queue }

func (p *pool) execute(ctx context.Context, t *task) {
	switch e := t.runner.engine; {
	case p.hasRoom():
		p.enqueue(t)
	case t.wasDelayed: // it was accepted long ago, and has no caller
		t.advance(awaitingRoom, &p.overflow)
	case p.WhenFull == Fail:
		t.abandon(ErrFull)
	case p.WhenFull == RunInCaller:
		var callers *places
		if caller := e.current(ctx); caller != nil {
			callers = caller.places
		}
		t.run(callers)
	default:
		defer e.pause(ctx)()
		t.advance(awaitingRoom, &p.overflow)
		t.waitFor(ctx, queued)
		if t.phase == awaitingRoom {
			t.abandon(weft.Wrap(weft.Unavailable, busyMessage, ctx.Err()))
		}
	}
}

func (p *pool) enqueue(t *task) {
	t.advance(queued, &p.queue)
	p.startWorker()
}

func (p *pool) dispatch() {
	for p.overflow.len > 0 && p.hasRoom() {
		p.enqueue(p.overflow.first)
	}
	p.startWorker()
}

// startWorker starts one worker at a time, each of which starts the next if work is
// left. Tasks that block soon have a worker each, and a burst of short ones does
// not pay for a wake-up each.
func (p *pool) startWorker() {
	if p.queue.len > 0 && !p.starting && p.working < p.Workers {
		p.starting = true
		p.queue.first.runner.engine.spawn(p.work)
	}
}

func (p *pool) work() {
	p.starting = false
	p.working++
	defer func() { // also when a task calls runtime.Goexit
		p.working--
		p.dispatch()
		p.signal()
	}()
	for p.queue.len > 0 && p.working <= p.Workers { // borrowers count too
		p.queue.first.run(p.places)
	}
}
