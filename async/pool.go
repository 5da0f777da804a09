package async

import (
	"cmp"
	"context"

	"github.com/weft/weft"
)

// An executor arranges for tasks to be run. Its methods may release the lock.
type executor interface {
	// execute runs the task, now or later, or abandons it.
	execute(ctx context.Context, t *task)
	// dequeued says that a task has left the phase queued.
	dequeued()
	// appendWaiting adds the tasks that are in the executor's own lists.
	appendWaiting([]*task) []*task
}

type pool struct {
	Pool
	queue    list
	overflow list // tasks whose submitters wait for room, and delayed ones that are due
	workers  int
	working  int  // workers that have a task
	starting bool // a worker has yet to take its first
}

func newPool(config Pool) *pool {
	config.Workers, config.Queue = cmp.Or(config.Workers, defaultWorkers), cmp.Or(config.Queue, defaultQueue)
	return &pool{Pool: config}
}

// hasRoom does not count the tasks that free workers are about to take.
func (p *pool) hasRoom() bool { return p.queue.len-(p.Workers-p.working) < p.Queue }

func (p *pool) execute(ctx context.Context, t *task) {
	switch {
	case p.hasRoom():
		p.enqueue(t)
	case t.wasDelayed: // it was accepted long ago, and has no caller
		t.advance(awaitingRoom, &p.overflow)
	case p.WhenFull == Fail:
		t.abandon(ErrFull)
	case p.WhenFull == RunInCaller || t.colleague(ctx) != nil: // a worker that waited for room might be the one to make it
		t.run()
	default:
		t.advance(awaitingRoom, &p.overflow)
		admitted := t.reaches(queued)
		t.runner.engine.unlocked(func() { receive(ctx, admitted) })
		if t.phase == awaitingRoom {
			t.abandon(weft.Wrap(weft.Unavailable, busyMessage, ctx.Err()))
		}
	}
}

func (p *pool) enqueue(t *task) {
	t.advance(queued, &p.queue)
	p.recruit()
}

func (p *pool) dequeued() {
	for p.overflow.len > 0 && p.hasRoom() {
		p.enqueue(p.overflow.first)
	}
}

func (p *pool) appendWaiting(tasks []*task) []*task {
	return p.queue.appendTo(p.overflow.appendTo(tasks))
}

// recruit starts one worker at a time, each of which starts the next if work is
// left. Tasks that block soon have a worker each, and a burst of short ones does
// not pay for a wake-up each.
func (p *pool) recruit() {
	if p.queue.len > 0 && !p.starting && p.workers < p.Workers {
		p.starting = true
		p.workers++
		p.queue.first.runner.engine.spawn(p.work)
	}
}

func (p *pool) work() {
	p.starting = false
	p.working++
	defer func() { // also when a task calls runtime.Goexit
		p.workers--
		p.working--
		p.dequeued()
		p.recruit()
	}()
	for p.queue.len > 0 {
		t := p.queue.first
		t.unlist()
		p.recruit()
		t.run()
	}
}
