package async

import (
	"context"
)

// await returns nil once the task is resolved, or says why it waits no longer.
func (t *task) await(ctx context.Context) error {
	if t.phase == awaitingCommit && t.extras.awaited.WaitsFor(ctx) {
		return ErrWaitInTransaction
	}
	if t.waitFor(ctx, done); t.phase != done {
		return ctx.Err()
	}
	return nil
}

// waitFor waits until the task has come so far, or ctx ends. If the waiter is a
// task too, all the workers that could run t may be waiting for the waiter's
// executor, so it starts t in the place of a paused one.
func (t *task) waitFor(ctx context.Context, goal phase) {
	e, p := t.runner.engine, t.runner.executor.capacity()
	for t.phase < goal && ctx.Err() == nil {
		var retry <-chan struct{}
		if waiter := e.current(ctx); waiter != nil && waiter.places != nil {
			e.depend(waiter.places, p)
			switch {
			case t.phase >= running || t.ensureExtras().lender != nil:
			case t.phase < awaitingRoom:
				retry = t.reaches(awaitingRoom)
			case !e.dependencies[dependency{p, waiter.places}]:
				// Without a cycle there is no deadlock. Borrowing is a risk: t may need a lock that the paused task holds.
				retry = e.newDependency
			case waiter.ensureExtras().borrower != nil:
				retry = waiter.extras.repaid
			case p.full():
				retry = p.freed
			default:
				t.borrow(waiter)
			}
		}
		p.signal() // passes on a signal that this goroutine has taken
		reached := t.reaches(goal)
		e.unlocked(func() { receive(ctx, reached, retry) })
	}
	p.signal()
}

// borrow runs the task on an extra goroutine. To keep those bounded, a lender has
// one borrower at a time, and takes over the borrower of one that ends.
func (t *task) borrow(lender *task) {
	x, l, p := t.extras, lender.extras, t.runner.executor.capacity()
	x.lender, l.borrower, l.repaid = lender, t, make(chan struct{})
	p.working++
	t.runner.engine.spawn(func() {
		defer func() { // also when the task calls runtime.Goexit
			if x.lender.extras.borrower = x.borrower; x.borrower == nil {
				close(x.lender.extras.repaid)
			} else {
				x.borrower.extras.lender = x.lender
				close(x.repaid)
			}
			x.lender, x.borrower = nil, nil
			p.working--
			t.runner.executor.dispatch()
			p.signal()
		}()
		t.run(p)
	})
}

// awaitBorrower keeps the worker of a task that has ended from taking another while the
// task has a borrower.
func (t *task) awaitBorrower() {
	if e, x := t.runner.engine, t.extras; x.borrower != nil && x.lender == nil {
		t.setPaused(true)
		e.unlocked(func() { <-x.repaid })
		t.places.awaitFree(context.Background(), e)
	}
	t.setPaused(false)
}

// receive waits for either signal or the end of ctx.
func receive(ctx context.Context, a, b <-chan struct{}) {
	select {
	case <-a:
	case <-b:
	case <-ctx.Done():
	}
}

// notify leaves a signal in the channel, unless it has one or is nil.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
