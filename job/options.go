package job

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/weft/weft"
)

const (
	// DefaultQueue is that of a job that names none.
	DefaultQueue = "default"

	defaultWorkers = 16
	maxWorkers     = 10_000
)

var queueName = regexp.MustCompile(`^[a-z0-9]+([_-][a-z0-9]+)*$`)

func checkQueue(name string) error {
	if len(name) > 32 || !queueName.MatchString(name) {
		return fmt.Errorf("%.64q cannot name a queue; use up to 32 small letters and digits, with '-' or '_' between words", name)
	}
	return nil
}

// UseEngine gives the App's jobs their engine. Applications call the engine's own option, such as riverjob.Use.
func UseEngine(engine Engine) weft.Option {
	return func(app *weft.App) error {
		c := newClient(app, engine)
		if engine == nil || weft.Provide(app, "", c) != nil {
			return errors.New("job: the engine is nil, or is given twice; pass one to weft.New")
		}
		return c.joinApp()
	}
}

type (
	concurrency    map[string]int // by queue
	noWorkers      struct{}
	failureHandler func(context.Context, Failure)
)

// WithQueue sets how many of a queue's jobs this node runs at once. The default is 16. With 0
// it leaves them to other nodes.
func WithQueue(name string, workers int) weft.Option {
	return func(app *weft.App) error {
		if err := checkQueue(name); err != nil {
			return fmt.Errorf("job: %w", err)
		}
		set := weft.Ensure(app, "", concurrency{})
		if _, twice := set[name]; twice || workers < 0 || workers > maxWorkers {
			return fmt.Errorf("job: give the queue %q its number of workers once, from 0 to %d", name, maxWorkers)
		}
		set[name] = workers
		return nil
	}
}

// WithoutWorkers makes this node store jobs, and leave all of them to other nodes.
func WithoutWorkers() weft.Option {
	return func(app *weft.App) error {
		weft.Ensure(app, "", noWorkers{})
		return nil
	}
}

// A Failure is a job that will not be tried again by itself.
type Failure struct {
	Run
	// Args are its arguments as JSON, without secrets.
	Args string
	// Err is that of the last attempt. It is a [*weft.PanicError] after a panic.
	Err error
}

// WithFailureHandler sets a function that is told of each [Failure], besides the log. Its context
// has the job's caller. It must be safe for concurrent use.
func WithFailureHandler(handler func(context.Context, Failure)) weft.Option {
	return func(app *weft.App) error {
		if handler == nil || weft.Provide(app, "", failureHandler(handler)) != nil {
			return errors.New("job: the handler of failures is nil, or is set twice; set one")
		}
		return nil
	}
}
