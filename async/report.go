package async

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/weft/weft"
)

const (
	// reportAfter is how long a failure is kept for a Wait before it counts as
	// one that nobody waits for.
	reportAfter = 500 * time.Millisecond
	// maxUnreported is how many are kept. Past it, each submitter reports one.
	maxUnreported = 100_000
)

// A Failure is a task's error that nobody waited for.
type Failure struct {
	// Method is as "Users.Welcome", or the name of the function given to [Go].
	Method string
	// Args are the method's arguments as JSON, without secrets.
	Args string
	// Err is a [*weft.PanicError] after a panic.
	Err error
}

type failureHandler func(context.Context, Failure)

// WithFailureHandler sets the function that gets the failures which nobody waits for within
// half a second. By default they are logged. The context has the task's caller. The handler
// must be safe for concurrent use.
func WithFailureHandler(handler func(context.Context, Failure)) weft.Option {
	return func(app *weft.App) error {
		if handler == nil || weft.Provide(app, "", failureHandler(handler)) != nil {
			return errors.New("async: the handler of failures is nil, or is set twice; set one")
		}
		return nil
	}
}

// watch holds back the task's report while somebody waits.
func (t *task) watch() {
	t.ensureExtras().watchers++
	t.queueReport()
}

func (t *task) unwatch() {
	t.extras.watchers--
	t.queueReport()
}

// queueReport puts a task that has failed in the list that it now belongs in.
func (t *task) queueReport() {
	switch e, x := t.runner.engine, t.extras; {
	case x.err == nil:
	case t.quiet:
		t.unlist()
		e.wake()
	case x.watchers > 0:
		e.others.take(t)
	default:
		x.due = time.Now().Add(reportAfter)
		e.failures.take(t)
		e.startReporter()
	}
}

func (e *engine) startReporter() {
	if e.failures.len > 0 && !e.reporting {
		e.reporting = true
		e.spawn(e.reportFailures)
	}
}

func (e *engine) reportFailures() {
	defer func() { // also when the handler calls runtime.Goexit
		e.reporting = false
		e.startReporter()
	}()
	for e.failures.len > 0 {
		t := e.failures.first
		wait := time.Until(t.extras.due)
		if wait <= 0 || e.closed {
			t.report()
			continue
		}
		e.unlocked(func() {
			select {
			case <-time.After(wait):
			case <-e.closing:
			}
		})
	}
}

func (t *task) report() {
	e := t.runner.engine
	handler, ok := weft.Lookup[failureHandler](e.app, "")
	if !ok {
		handler = e.logFailure
	}
	t.reportTo(handler)
}

func (t *task) reportTo(handler failureHandler) {
	e, x := t.runner.engine, t.extras
	t.quiet = true
	t.unlist()
	e.busy++
	defer e.idle()
	x.describing.Lock()
	e.unlocked(func() {
		weft.Protect(func() error {
			handler(t.detached, t.failure())
			return nil
		}, func(err error) {
			if err != nil {
				e.app.Logger().Error("weft: the handler of async failures did not return", "error", err, "failure", x.err)
			}
		})
	})
}

func (t *task) failure() Failure {
	defer t.extras.describing.Unlock()
	method, args := t.job.describe()
	return Failure{Method: method, Args: args, Err: t.extras.err}
}

func (e *engine) logFailure(ctx context.Context, f Failure) {
	attrs := []slog.Attr{slog.String("method", f.Method), slog.String("args", f.Args), slog.Any("error", f.Err)}
	if id := weft.RequestID(ctx); id != "" {
		attrs = append(attrs, slog.String("request_id", id))
	}
	if p, ok := errors.AsType[*weft.PanicError](f.Err); ok {
		attrs = append(attrs, slog.String("stack", string(p.Stack)))
	}
	e.app.Logger().LogAttrs(ctx, slog.LevelError, "weft: an async task failed, and nobody waited for it", attrs...)
}
