package job

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// A Func is a job without a directive. Its argument is stored as JSON.
type Func[T any] struct{ definition *definition }

type funcArgs[T any] struct {
	Value T `weft:"value"`
}

// Define gives a name to a function, on every node that is to enqueue or run it. It is what
// //weft:job does. The function runs at least once for each job.
func Define[T any](app *weft.App, config Config, run func(context.Context, T) error) (*Func[T], error) {
	c, err := Of(app)
	if run == nil {
		err = errors.Join(err, errors.New("its function is nil"))
	}
	if err != nil {
		return nil, fmt.Errorf("job %.200s: %w", config.Name, err)
	}
	d, settle, err := c.define(config, reflect.TypeFor[funcArgs[T]]())
	if err != nil {
		return nil, fmt.Errorf("job %.200s: %w", config.Name, err)
	}
	d.unique = key.FormOf(reflect.TypeFor[string]())
	d.run = func(ctx context.Context, args any) error { return run(ctx, args.(*funcArgs[T]).Value) }
	settle(true)
	return &Func[T]{d}, nil
}

// EnqueueOptions are for one job.
type EnqueueOptions struct {
	Delay time.Duration
	// Unique, unless it is empty, is as [Options.Unique]. [Client.Cancel] takes it as its one value.
	Unique string
}

// Enqueue stores a job: with the context's transaction, or now if there is none.
func (f *Func[T]) Enqueue(ctx context.Context, value T, o EnqueueOptions) error {
	var unique *string
	if o.Unique != "" {
		text, _ := f.definition.unique.Fill(o.Unique) // it is a string
		unique = &text
	}
	return f.definition.enqueueAs(ctx, &funcArgs[T]{value}, o.Delay, unique)
}
