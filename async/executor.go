package async

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weft/weft"
)

// Default names the executor that every App has. A [Pool] of this name replaces it.
const Default = "default"

// An executor arranges for tasks to be run. Its methods may release the lock.
type executor interface {
	// execute runs the task, now or later, or abandons it.
	execute(ctx context.Context, t *task)
	// dispatch says that a task has left the queue, or a worker has ended.
	dispatch()
	capacity() *places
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
