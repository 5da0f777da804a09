package async

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
)

// A Runner submits functions to one of an App's executors.
type Runner struct {
	engine      *engine
	executor    executor
	propagators propagators
	ends        ends
}

// New returns the Runner for the named executor, or the default for "".
func New(app *weft.App, executor string) (*Runner, error) {
	r, err := newRunner(app, executor)
	if err != nil {
		return nil, fmt.Errorf("async: %w", err)
	}
	return r, nil
}

func newRunner(app *weft.App, name string) (*Runner, error) {
	e, engineErr := engineOf(app)
	executor, err := executorOf(app, name)
	if err := errors.Join(engineErr, err); err != nil {
		return nil, err
	}
	if p, ok := executor.(*pool); ok {
		e.addPool(p)
		e.meterPool(p)
	}
	return &Runner{e, executor, *weft.Ensure(app, "", &propagators{}), newEnds(app, cmp.Or(name, Default))}, nil
}

// Go runs fn in the background, as //weft:async does a method.
func Go[R any](ctx context.Context, r *Runner, fn func(context.Context) (R, error)) *Future[R] {
	return After(ctx, r, 0, fn)
}

// After runs fn in the background after a delay. In a transaction, the delay begins at the
// commit.
func After[R any](ctx context.Context, r *Runner, delay time.Duration, fn func(context.Context) (R, error)) *Future[R] {
	f := &struct {
		Future[R]
		method
	}{method: method{run: callFunc[R]}}
	r.submit(ctx, &f.task, job{&f.method, fn, &f.result}, delay)
	return &f.Future
}

func callFunc[R any](ctx context.Context, fn, result any) (err error) {
	*result.(*R), err = fn.(func(context.Context) (R, error))(ctx)
	return err
}
