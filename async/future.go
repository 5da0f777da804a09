package async

import (
	"context"
	"errors"
	"sync"
)

// A Future is the result of a task, once that has ended. It is safe for
// concurrent use.
type Future[R any] struct {
	task   task
	result R
}

// Wait returns the task's result. If ctx ends first it returns ctx's error, and
// the task goes on. A task that waits for another must pass its own context,
// which is how tasks that occupy all the workers are kept from blocking each other.
func (f *Future[R]) Wait(ctx context.Context) (result R, err error) {
	returned, err := f.task.wait(ctx)
	if returned {
		result = f.result
	}
	return result, err
}

// Done returns a channel that is closed when the result is ready.
func (f *Future[R]) Done() <-chan struct{} { return f.task.resolved() }

// Cancel cancels the task. If it has not started, it never does, and its result is
// [context.Canceled]. If it is running, its context is cancelled.
func (f *Future[R]) Cancel() { f.task.cancel() }

//go:noinline
func (t *task) wait(ctx context.Context) (returned bool, err error) {
	if t.succeeded.Load() {
		return true, nil
	}
	t.runner.engine.locked(func() {
		defer t.beginWait(ctx)()
		if err = t.await(ctx); err == nil {
			returned, err, t.quiet = t.returned, t.extras.err, true
		}
	})
	// The caller may change the arguments now, so wait for a report that is reading them.
	t.extras.describing.Lock()
	defer t.extras.describing.Unlock()
	return returned, err
}

//go:noinline
func (t *task) resolved() (c <-chan struct{}) {
	t.runner.engine.locked(func() { c = t.reaches(done) })
	return c
}

//go:noinline
func (t *task) cancel() {
	t.runner.engine.locked(func() {
		t.canceled = true
		t.withdraw(context.Canceled)
		t.endContext()
	})
}

// All waits for every future, and returns their results in order with all their
// errors. If ctx ends first, that is among the errors.
func All[R any](ctx context.Context, futures ...*Future[R]) ([]R, error) {
	defer beginWaits(ctx, futures)()
	results := make([]R, len(futures))
	var errs []error
	cut := false
	for i, f := range futures {
		var err error
		if results[i], err = f.Wait(ctx); err == nil {
			continue
		}
		if ended := err == ctx.Err(); !ended || !cut { //nolint:errorlint // a task's error that wraps it is another
			errs, cut = append(errs, err), cut || ended
		}
	}
	return results, errors.Join(errs...)
}

// Any returns the first result that is a success or, if there is none, all the
// errors. It cancels none of the tasks. Failures that it does not return count
// as ones that nobody waited for.
func Any[R any](ctx context.Context, futures ...*Future[R]) (none R, _ error) {
	if len(futures) == 0 {
		return none, errors.New("async: Any was given no futures; pass at least one")
	}
	defer beginWaits(ctx, futures)()
	racing, cancel := context.WithCancel(ctx)
	defer cancel()
	var waiters sync.WaitGroup
	var first sync.Once
	var winner *Future[R]
	for _, f := range futures {
		waiters.Go(func() {
			f.task.runner.engine.locked(func() { _ = f.task.await(racing) })
			if f.task.succeeded.Load() {
				first.Do(func() { winner = f; cancel() })
			}
		})
	}
	if waiters.Wait(); winner != nil {
		return winner.result, nil
	}
	results, err := All(ctx, futures...)
	if err == nil { // they succeeded just as ctx ended
		return results[0], nil
	}
	return none, err
}

// beginWait holds back the task's report, and pauses the task that waits.
func (t *task) beginWait(ctx context.Context) (end func()) {
	if t.watch(); t.phase == done {
		return t.unwatch
	}
	resume := t.runner.engine.pause(ctx)
	return func() { resume(); t.unwatch() }
}

func beginWaits[R any](ctx context.Context, futures []*Future[R]) (end func()) {
	var ends []func()
	for _, f := range futures {
		if t := &f.task; !t.succeeded.Load() {
			t.runner.engine.locked(func() {
				end := t.beginWait(ctx)
				ends = append(ends, func() { t.runner.engine.locked(end) })
			})
		}
	}
	return func() {
		for _, end := range ends {
			end()
		}
	}
}
