package async

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
)

// drop abandons a task that Stop does not wait for.
func (t *task) drop() {
	t.runner.engine.dropped++
	t.abandon(weft.ErrStopped)
}

func (e *engine) wake() { notify(e.changed) }

// await waits until the condition holds or ctx ends.
func (e *engine) await(ctx context.Context, condition func() bool) {
	for !condition() && ctx.Err() == nil {
		changed := e.changed
		e.unlocked(func() { receive(ctx, changed, nil) })
	}
}

// catchUp waits, for half of its time at most, until only delayed tasks are left.
func (e *engine) catchUp(ctx context.Context) error {
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.changed = make(chan struct{}, 1)
	e.await(ctx, func() bool { return e.unresolved == e.delayed })
	return nil
}

// stop drains for nine tenths of its time. The rest is for cancelled tasks to
// return, for the reports, and for the hooks that follow.
func (e *engine) stop(ctx context.Context) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer func() {
		if e.dropped > 0 {
			err = errors.Join(err, fmt.Errorf("%w: %d", ErrDropped, e.dropped))
		}
	}()
	e.changed, e.draining = make(chan struct{}, 1), true
	deadline, _ := ctx.Deadline()
	cutoff := deadline.Add(-time.Until(deadline) / 10)
	draining, cancel := context.WithDeadline(ctx, cutoff)
	defer cancel()
	for _, t := range e.others.appendTo(nil) {
		if t.phase == delayed && !t.extras.due.Before(cutoff) {
			t.drop()
		}
	}
	e.await(draining, func() bool { return e.unresolved == 0 })

	e.closed = true
	close(e.closing)
	unfinished := e.unresolved
	left := e.others.appendTo(nil)
	for _, p := range e.pools {
		left = p.queue.appendTo(p.overflow.appendTo(left))
	}
	for _, t := range left {
		t.abandon(weft.ErrStopped)
		t.endContext()
	}
	e.await(ctx, func() bool { return e.busy == 0 && e.others.len == 0 })
	if stuck := e.unresolved; stuck > 0 {
		for _, t := range left {
			if t.phase == running {
				t.resolve(weft.ErrStopped)
			}
		}
		for e.failures.len > 0 {
			e.failures.first.report()
		}
		return fmt.Errorf("tasks cut short: %d, of which still running: %d; make them return when their context ends: %w", unfinished, stuck, ctx.Err())
	}
	switch {
	case e.busy > 0:
		return fmt.Errorf("tasks cut short: %d, failures not yet reported: %d; make the handler and any executor of your own return sooner: %w", unfinished, e.failures.len, ctx.Err())
	case unfinished > 0:
		return fmt.Errorf("tasks cut short: %d; give Stop more time: %w", unfinished, draining.Err())
	}
	return nil
}
