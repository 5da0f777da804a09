package async

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft"
)

// roomWait is how long a task waits for room in an [Executor] before it counts
// as blocked, which Execute does not tell.
const roomWait = time.Second

// An Executor is a way of your own to run tasks.
type Executor interface {
	// Execute arranges for run to be called once, or returns why it will not be.
	// It may wait for room until ctx ends, and must not keep ctx. run does not panic.
	Execute(ctx context.Context, run func()) error
}

// UseExecutor gives the App an executor of your own. Stop waits for the tasks
// that it was given, so shut it down afterwards.
func UseExecutor(name string, e Executor) weft.Option {
	return func(app *weft.App) error {
		if e == nil {
			return fmt.Errorf("async: executor %q is nil; pass a value", name)
		}
		return register(app, name, &customExecutor{e, newPlaces(0), make(chan struct{}, 1)})
	}
}

// customExecutor adapts an [Executor]. It has a place for each call of run that is under way.
type customExecutor struct {
	Executor
	*places
	borrowerEnded chan struct{}
}

func (f *customExecutor) execute(ctx context.Context, t *task) {
	e := t.runner.engine
	fromTask := e.current(ctx) != nil
	defer e.pause(ctx)()
	t.advance(awaitingRoom, &e.others)
	e.busy++
	e.mu.Unlock()

	offer, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.context(), cancel)() // Cancel and Stop end the wait for room
	if fromTask {
		defer time.AfterFunc(roomWait, func() { e.locked(func() { t.waitFor(offer, queued) }); cancel() }).Stop()
	}
	weft.Protect(func() error { return f.Execute(offer, func() { e.locked(func() { f.run(t) }) }) }, func(err error) {
		e.mu.Lock()
		defer e.idle()
		switch {
		case t.phase != awaitingRoom:
		case err == nil:
			t.advance(queued, &e.others)
		default:
			t.abandon(err)
		}
	})
}

// run keeps the executor's goroutine for as long as a borrower needs its place.
func (f *customExecutor) run(t *task) {
	f.limit++
	f.working++
	defer func() { // also when the task calls runtime.Goexit
		f.working--
		for f.signal(); f.working >= f.limit; {
			t.runner.engine.unlocked(func() { <-f.borrowerEnded })
		}
		f.limit--
		f.dispatch()
	}()
	t.run(f.places)
}

func (f *customExecutor) dispatch() { notify(f.borrowerEnded) }
