package async

import (
	"context"

	"github.com/weft/weft"
)

// await returns nil once the task is resolved, or says why it waits no longer.
func (t *task) await(ctx context.Context) error {
	if t.phase == awaitingCommit && weft.SameTransaction(t.extras.submitter, ctx) {
		return ErrWaitInTransaction
	}
	if waiter := t.colleague(ctx); waiter != nil && t.phase < running {
		t.borrowPlace(ctx, waiter)
	}
	if t.phase != done {
		resolved := t.reaches(done)
		t.runner.engine.unlocked(func() { receive(ctx, resolved) })
	}
	if t.phase != done {
		return ctx.Err()
	}
	return nil
}

// borrowPlace runs the task in the place of the worker that waits for it, who
// would wait for ever if all the others did the same. A worker has one place to
// lend, and takes no other task until it has that back.
func (t *task) borrowPlace(ctx context.Context, waiter *task) {
	if waiter.more().place == nil {
		waiter.extras.place = make(chan struct{}, 1)
	}
	e, place := t.runner.engine, waiter.extras.place
	ready, begun := t.reaches(awaitingRoom), t.reaches(running)
	borrowed := false
	e.unlocked(func() {
		if receive(ctx, ready); ctx.Err() != nil {
			return
		}
		select {
		case place <- struct{}{}:
			borrowed = true
		case <-begun:
		case <-ctx.Done():
		}
	})
	if borrowed {
		e.spawn(func() {
			defer func() { <-place }()
			t.run()
		})
	}
}

// receive waits for the signal or the end of ctx.
func receive(ctx context.Context, signal <-chan struct{}) {
	select {
	case <-signal:
	case <-ctx.Done():
	}
}
