package async_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
	"github.com/weft/weft/async/internal/fixture"
	"github.com/weft/weft/wefttest"
)

type (
	work   = fixture.Work
	future = *async.Future[int]
)

var errBody = errors.New("the body failed")

// A world is an App in a synctest bubble, which fails the test if a goroutine is
// left blocked at its end.
type world struct {
	*testing.T
	*fixture.Jobs
	ctx context.Context
	app *weft.App

	mu        sync.Mutex
	failures  []async.Failure
	onFailure func(context.Context)
}

func (w *world) Run(ctx context.Context, body work) future { return w.Jobs.Run(ctx, body) }

func inWorld(t *testing.T, test func(*world), options ...weft.Option) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, ctx: t.Context()}
		w.app = wefttest.New(t, append(options, async.WithFailureHandler(w.record))...)
		var err error
		w.Jobs, err = fixture.NewJobs(w.app)
		w.is(err, nil)
		test(w)
	})
}

func (w *world) record(ctx context.Context, f async.Failure) {
	w.mu.Lock()
	w.failures = append(w.failures, f)
	then := w.onFailure
	w.mu.Unlock()
	if then != nil {
		then(ctx)
	}
}

func pool(workers, queue int, whenFull async.Policy) weft.Option {
	return async.Use(async.Pool{Name: async.Default, Workers: workers, Queue: queue, WhenFull: whenFull})
}

type executorFunc func(context.Context, func()) error

func (f executorFunc) Execute(ctx context.Context, run func()) error { return f(ctx, run) }

var oneAtATime = ownExecutor(async.Default)

// ownExecutor is a user's executor with one worker and no queue.
func ownExecutor(name string) weft.Option {
	return func(app *weft.App) error { return async.UseExecutor(name, oneWorker())(app) }
}

func oneWorker() executorFunc {
	turn := make(chan struct{}, 1)
	return func(ctx context.Context, run func()) error {
		select {
		case turn <- struct{}{}:
			go func() { defer func() { <-turn }(); run() }()
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *world) is(err, want error) {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got %v, want %v", err, want)
	}
}

func equal[T comparable](w *world, got, want T) {
	w.Helper()
	if got != want {
		w.Fatalf("got %v, want %v", got, want)
	}
}

func (w *world) gives(f future, want int) {
	w.Helper()
	got, err := f.Wait(w.ctx)
	w.is(err, nil)
	equal(w, got, want)
}

func (w *world) fails(f future, want error) {
	w.Helper()
	_, err := f.Wait(w.ctx)
	w.is(err, want)
}

// reported checks the failures that have reached the handler so far.
func (w *world) reported(want ...error) []async.Failure {
	w.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.EqualFunc(w.failures, want, func(f async.Failure, err error) bool { return errors.Is(f.Err, err) }) {
		w.Fatalf("the handler got %v, want %v", w.failures, want)
	}
	return w.failures
}

func (w *world) within(d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(w.ctx, d)
	w.Cleanup(cancel)
	return ctx
}

func (w *world) takes(want time.Duration, f func()) {
	w.Helper()
	began := time.Now()
	f()
	equal(w, time.Since(began), want)
}

func resolved(f future) bool {
	select {
	case <-f.Done():
		return true
	default:
		return false
	}
}

func value(n int) work { return func(context.Context) (int, error) { return n, nil } }

func fail(context.Context) (int, error) { return 0, errBody }

func (w *world) never(context.Context) (int, error) {
	w.Error("a task ran that should not have")
	return 0, nil
}

func after(d time.Duration, then work) work {
	return func(ctx context.Context) (int, error) {
		select {
		case <-time.After(d):
			return then(ctx)
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

// A gauge finds how many tasks run at once.
type gauge struct {
	mu        sync.Mutex
	now, peak int
}

func (g *gauge) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += n
	g.peak = max(g.peak, g.now)
}

func (g *gauge) of(body work) work {
	return func(ctx context.Context) (int, error) {
		g.add(1)
		defer g.add(-1)
		return body(ctx)
	}
}
