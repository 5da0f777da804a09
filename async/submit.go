package async

import (
	"context"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
)

const (
	// maxDelayed bounds an App's delayed tasks that are not yet in a queue.
	maxDelayed = 100_000
	// committedWait is how long a commit waits for room in place of a submitter
	// whose context has ended meanwhile.
	committedWait = 30 * time.Second
)

func (r *Runner) submit(ctx context.Context, t *task, j job, delay time.Duration) {
	e := r.engine
	t.runner, t.job, t.detached = r, j, weft.Detach(ctx)
	for _, propagate := range r.propagators {
		t.detached = propagate(ctx, t.detached)
	}
	var writes *txn.Writes
	if txn.Begun(ctx) { // even if it has ended, since that may have been by a rollback
		_, writes = txn.Watch(ctx)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.failures.len >= maxUnreported {
		e.failures.first.report()
	}
	e.unresolved++
	switch {
	case e.closed:
		// The handler may have lost what it needs, or be the one who submits.
		t.withdraw(weft.ErrStopped)
		t.reportTo(e.logFailure)
	case e.draining && e.current(ctx) == nil && writes == nil: // a write that is under way keeps its tasks
		t.drop()
	case writes != nil:
		t.ensureExtras().awaited = writes
		e.others.take(t)
		e.unlocked(func() { t.follow(ctx, writes, delay) })
	default:
		t.release(ctx, delay)
	}
}

// follow ties the task to the fate of ctx's transaction. It takes the lock.
func (t *task) follow(ctx context.Context, writes *txn.Writes, delay time.Duration) {
	e := t.runner.engine
	writes.Then(true, func(after context.Context, fate txn.Fate, _ bool) {
		if fate != txn.Committed {
			e.locked(func() { t.withdraw(ErrRolledBack) })
			return
		}
		after, cancel := context.WithTimeout(after, committedWait)
		defer cancel()
		if ctx.Err() == nil {
			after = ctx
		}
		e.locked(func() { t.release(after, delay) })
	})
}

// release lets a task go once its transaction, if any, has committed.
func (t *task) release(ctx context.Context, delay time.Duration) {
	switch e := t.runner.engine; {
	case t.phase == done:
	case delay <= 0:
		t.runner.executor.execute(ctx, t)
	case e.draining: // or a task that repeats itself would hold Stop up
		t.drop()
	case e.delayed >= maxDelayed:
		t.abandon(ErrFull)
	default:
		t.advance(delayed, &e.others)
		t.wasDelayed = true
		e.delayed++
		x := t.ensureExtras()
		x.due, x.timer = time.Now().Add(delay), time.AfterFunc(delay, func() {
			e.locked(func() { t.release(t.detached, 0) })
		})
	}
}
