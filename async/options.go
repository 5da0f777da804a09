package async

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft"
)

// Default names the executor that every App has. A [Pool] of this name replaces it.
const Default = "default"

const defaultWorkers, defaultQueue = 64, 10_000

// A Policy says what a submission does when its pool is full.
type Policy int

// The policies.
const (
	// Block waits for room until the caller's context ends.
	Block Policy = iota
	// Fail gives the task the result [ErrFull].
	Fail
	// RunInCaller runs the task before the submission returns.
	RunInCaller
)

// A Pool is an executor with a bounded number of workers and a bounded queue. It
// has goroutines only while it has work.
type Pool struct {
	Name string
	// Workers is how many tasks run at once. Default: 64.
	Workers int
	// Queue is how many more may wait. Default: 10,000.
	Queue    int
	WhenFull Policy
}

// Use gives the App pools.
func Use(pools ...Pool) weft.Option {
	return func(app *weft.App) (errs error) {
		for _, p := range pools {
			if p.Workers < 0 || p.Queue < 0 || p.WhenFull < Block || p.WhenFull > RunInCaller {
				errs = errors.Join(errs, fmt.Errorf("async: pool %q has a negative size or an unknown policy; leave a field zero for its default", p.Name))
				continue
			}
			errs = errors.Join(errs, register(app, p.Name, newPool(p)))
		}
		return errs
	}
}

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
		return register(app, name, &foreign{e})
	}
}

func register(app *weft.App, name string, e executor) error {
	if name == "" {
		return fmt.Errorf("async: an executor has no name; give it one, or %q to replace the default", Default)
	}
	if weft.Provide(app, name, e) != nil {
		return fmt.Errorf("async: two executors are named %q; rename one", name)
	}
	return nil
}

func executorOf(app *weft.App, name string) (executor, error) {
	if name = cmp.Or(name, Default); name == Default {
		return weft.Ensure[executor](app, name, newPool(Pool{Name: name})), nil
	}
	e, ok := weft.Lookup[executor](app, name)
	if !ok {
		return nil, fmt.Errorf("the app has no executor %q; pass async.Use(async.Pool{Name: %[1]q}) to weft.New", name)
	}
	return e, nil
}

type propagators []func(submitter, task context.Context) context.Context

// Propagate lets tasks keep more of their submitter's context, such as a logger
// or a trace. At each submission propagate copies values to the task's context,
// and returns that. It must not keep the submitter's.
func Propagate(propagate func(submitter, task context.Context) context.Context) weft.Option {
	return func(app *weft.App) error {
		if propagate == nil {
			return errors.New("async: Propagate's function is nil; pass one")
		}
		all := weft.Ensure(app, "", &propagators{})
		*all = append(*all, propagate)
		return nil
	}
}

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

// OnFailure sets what is done with failures that nobody waits for. That is, none
// does within half a second. The context has the task's caller. The handler must
// be safe for concurrent use. By default they are logged.
func OnFailure(handler func(context.Context, Failure)) weft.Option {
	return func(app *weft.App) error {
		if handler == nil || weft.Provide(app, "", failureHandler(handler)) != nil {
			return errors.New("async: the handler of failures is nil, or is set twice; set one")
		}
		return nil
	}
}
