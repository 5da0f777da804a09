package async

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
)

// An engine knows all of an App's tasks, wherever they wait, so that Stop can
// account for each. Its one lock also guards them and the App's pools: unless
// they take it themselves, the unexported methods of all three expect it held.
type engine struct {
	app      *weft.App
	setUp    sync.Once
	setUpErr error

	mu        sync.Mutex
	executors []executor
	failures  list // await their report, the oldest first
	others    list // are neither there nor in a pool, and not yet finished with

	unresolved int
	delayed    int
	busy       int  // goroutines, and calls of the application's code
	reporting  bool // a goroutine attends to failures

	changed  chan struct{} // made by Stop, which it wakes
	draining bool          // only tasks may submit
	closed   bool          // Stop has ceased to drain
	closing  chan struct{} // closed at the same time
}

func engineOf(app *weft.App) (*engine, error) {
	e := weft.Ensure(app, "", &engine{app: app, closing: make(chan struct{})})
	addHook := func(stop func(context.Context) error) error {
		return app.AddHook(context.Background(), weft.Hook{Name: "async", Stop: stop})
	}
	// Hooks stop in reverse order. One that is added after this may be a server,
	// which submits tasks until it stops, or a database, which tasks need. So the
	// backlog is worked off before such hooks, and the executors close after them.
	e.setUp.Do(func() { e.setUpErr = addHook(e.stop) })
	app.AddCheck("async", func() error { return addHook(e.catchUp) })
	return e, e.setUpErr
}

func (e *engine) adopt(x executor) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.Contains(e.executors, x) {
		e.executors = append(e.executors, x)
	}
}

func (e *engine) locked(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
}

func (e *engine) unlocked(f func()) {
	e.mu.Unlock()
	defer e.mu.Lock()
	f()
}

// spawn runs f, under the lock, on a goroutine that Stop waits for.
func (e *engine) spawn(f func()) {
	e.busy++
	go func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		defer e.idle()
		f()
	}()
}

// idle ends something that counted as busy.
func (e *engine) idle() {
	e.busy--
	e.wake()
}

func (e *engine) stopping() bool { return e.draining }

func (e *engine) wake() {
	if e.changed != nil {
		select {
		case e.changed <- struct{}{}:
		default:
		}
	}
}

// await waits until the condition holds or ctx ends.
func (e *engine) await(ctx context.Context, condition func() bool) {
	for !condition() && ctx.Err() == nil {
		changed := e.changed
		e.unlocked(func() {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		})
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
func (e *engine) stop(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.changed, e.draining = make(chan struct{}, 1), true
	deadline, _ := ctx.Deadline()
	cutoff := deadline.Add(-time.Until(deadline) / 10)
	draining, cancel := context.WithDeadline(ctx, cutoff)
	defer cancel()
	for _, t := range e.others.appendTo(nil) {
		if t.phase == delayed && !t.extras.due.Before(cutoff) {
			t.abandon(weft.ErrStopped)
		}
	}
	e.await(draining, func() bool { return e.unresolved == 0 })

	e.closed = true
	close(e.closing)
	unfinished := e.unresolved
	left := e.others.appendTo(nil)
	for _, x := range e.executors {
		left = x.appendWaiting(left)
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
