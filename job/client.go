package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/receipt"
)

// retryEvery is how soon an engine that is down is asked again.
const retryEvery = time.Second

var errNotReady = errors.New("the job engine is not set up")

// A Client is an App's access to its jobs. It is safe for concurrent use.
type Client struct {
	app    *weft.App
	engine Engine
	outbox *receipt.Outbox
	began  time.Time

	starting chan struct{} // a mutex that can be waited for with a deadline
	started  atomic.Bool
	changed  chan struct{}
	loops    tasks.Group
	working  tasks.Group // each plan, until its jobs have ended
	warned   atomic.Int64

	stopping context.Context // ends when running jobs are to be handed back
	handBack context.CancelCauseFunc

	mu      sync.Mutex
	defined map[string]*definition // nil while it is being woven
	queues  map[string]Queue       // as last read for the gauges
}

func newClient(app *weft.App, engine Engine) *Client {
	c := &Client{
		app: app, engine: engine, outbox: receipt.Of(app), began: time.Now(),
		starting: make(chan struct{}, 1), changed: make(chan struct{}, 1), defined: map[string]*definition{}, queues: map[string]Queue{},
	}
	c.stopping, c.handBack = context.WithCancelCause(context.Background())
	return c
}

// Of returns the App's Client.
func Of(app *weft.App) (*Client, error) {
	c, ok := weft.Lookup[*Client](app, "")
	if !ok {
		return nil, errors.New("the app has no engine for jobs; pass riverjob.Use or asynqjob.Use to weft.New")
	}
	return c, nil
}

// joinApp adds the workers' hook while the App starts, so that it comes last: jobs begin
// when all that they need has. They end before any of it stops.
func (c *Client) joinApp() error {
	const name = "jobs"
	ctx := context.Background()
	return errors.Join(
		c.outbox.Handle(entryKind, c.deliver),
		c.app.AddHook(ctx, weft.Hook{Name: name, Stop: c.close}),
		c.app.AddHook(ctx, weft.Hook{Name: name, Start: func(ctx context.Context) error {
			return c.app.AddHook(ctx, weft.Hook{Name: name, Start: c.start, Drain: c.drain})
		}}))
}

// ready starts the engine, unless that has succeeded.
func (c *Client) ready(ctx context.Context) error {
	if c.started.Load() {
		return nil
	}
	select {
	case c.starting <- struct{}{}:
		defer func() { <-c.starting }()
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", errNotReady, ctx.Err())
	}
	if !c.started.Load() {
		if err := c.engine.Start(ctx); err != nil {
			return fmt.Errorf("%w: %w", errNotReady, err)
		}
		c.started.Store(true)
	}
	return nil
}

// start begins the background work. If the engine's server is down, the service still starts.
func (c *Client) start(ctx context.Context) error {
	if err := c.ready(ctx); errors.Is(err, weft.Unavailable) {
		c.app.Logger().WarnContext(ctx, "weft: the job engine does not answer, so it is set up later", "error", err)
	} else if err != nil {
		return err
	}
	if _, idle := weft.Lookup[noWorkers](c.app, ""); !idle {
		c.loops.Go(context.Background(), c.work)
	}
	if c.app.HasMetrics() {
		c.loops.Go(context.Background(), c.measure)
	}
	return nil
}

// work gives the engine a new plan whenever more jobs have been defined.
func (c *Client) work(ctx context.Context) {
	endPlan := func() {}
	defer func() { endPlan() }()
	for {
		select {
		case <-c.changed:
		case <-ctx.Done():
			return
		}
		stop, err := c.begin(ctx)
		for warned := false; err != nil; stop, err = c.begin(ctx) {
			if !warned && ctx.Err() == nil {
				warned = true
				c.app.Logger().WarnContext(ctx, "weft: the job workers could not start; retrying", "error", err)
			}
			if !tasks.Sleep(ctx, retryEvery) {
				return
			}
		}
		endPlan()
		endPlan = func() {
			c.working.Go(context.Background(), func(ctx context.Context) {
				if err := stop(ctx); err != nil && ctx.Err() == nil {
					c.app.Logger().WarnContext(ctx, "weft: the job engine did not stop cleanly", "error", err)
				}
			})
		}
	}
}

func (c *Client) begin(ctx context.Context) (stop func(context.Context) error, err error) {
	plan := Plan{Queues: map[string]int{}, Run: c.run}
	c.mu.Lock()
	defined := maps.Clone(c.defined)
	c.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(defined)) {
		if d := defined[name]; d != nil {
			plan.Names, plan.Queues[d.Queue] = append(plan.Names, name), defaultWorkers
		}
	}
	if set, ok := weft.Lookup[concurrency](c.app, ""); ok {
		maps.Copy(plan.Queues, set)
	}
	if maps.DeleteFunc(plan.Queues, func(_ string, n int) bool { return n == 0 }); len(plan.Queues) == 0 {
		return func(context.Context) error { return nil }, nil
	}
	if err := c.ready(ctx); err != nil {
		return nil, err
	}
	return c.engine.Work(plan)
}

// drain gives running jobs three quarters of the time. Then it cancels them, and hands them back.
func (c *Client) drain(ctx context.Context) error {
	deadline, _ := ctx.Deadline() // Stop always sets one
	timer := time.AfterFunc(time.Until(deadline)/4*3, func() { c.handBack(errStopping) })
	defer timer.Stop()
	if err := errors.Join(c.loops.Stop(ctx), c.working.Drain(ctx)); err != nil {
		return fmt.Errorf("jobs were cancelled, and have not all returned; another node will run them again: %w", err)
	}
	return nil
}

// close waits for the receipts that are on their way to the engine, and closes it. Those that
// are late stay in their table.
func (c *Client) close(ctx context.Context) error {
	c.handBack(errStopping)
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	_ = c.outbox.Wait(ctx)
	return c.engine.Close()
}
