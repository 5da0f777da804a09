// Package bulkhead bounds how many calls run at once.
//
//	//weft:bulkhead name=provider max=10 wait=1s
//	func (p *Payments) doCharge(ctx context.Context, id int64) (Receipt, error)
//
// The bound is each node's or, with fleet=true, that of all nodes together. Calls that wait
// get their turns in order. A call that is inside already does not wait for itself.
package bulkhead

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/weft/weft"
)

// maxWaiting bounds the calls that wait for one bulkhead on one node.
const maxWaiting = 10_000

// ErrFull is returned for a call that got no place. Its code is [weft.Unavailable].
var ErrFull error = &weft.Error{Code: weft.Unavailable, Message: "too many calls are running; try again later"}

// Config sets up a [Bulkhead].
type Config struct {
	// Name identifies it. All that have one name share their places, and must agree on Max and Fleet.
	Name string
	Max  int
	// Wait is how long a call waits for a place. By default it is refused at once.
	Wait time.Duration
	// Fleet counts the calls of all nodes, in the App's shared store or else in its datasource.
	Fleet bool
}

// A Bulkhead has Max places for each key. It is safe for concurrent use.
type Bulkhead struct {
	*places
	wait time.Duration
}

// places are what all Bulkheads of one name share.
type places struct {
	app   *weft.App
	name  string
	max   int
	fleet bool
	plain *compartment // of the empty key
	clock clock

	running, waiting                    atomic.Int64
	admitted, waited, refused, waitTime *weft.Counter

	mu    sync.Mutex
	keyed map[string]*compartment // those that have calls
}

type compartment struct {
	key    string
	local  *semaphore.Weighted
	users  int // guarded by places.mu
	leases leases
}

// New returns a Bulkhead of the App.
func New(app *weft.App, c Config) (*Bulkhead, error) {
	b, err := newBulkhead(app, c)
	if err != nil {
		return nil, fmt.Errorf("bulkhead %q: %w", c.Name, err)
	}
	return b, nil
}

func newBulkhead(app *weft.App, c Config) (*Bulkhead, error) {
	switch {
	case c.Name == "":
		return nil, errors.New("it has no name; give it one")
	case c.Max < 1 || c.Fleet && c.Max > maxLeases:
		return nil, fmt.Errorf("max is %d; give at least 1, and for a fleet at most %d", c.Max, maxLeases)
	case c.Wait < 0:
		return nil, fmt.Errorf("wait is %v; give a positive time, or leave it out", c.Wait)
	}
	count := func(outcome string) *weft.Counter {
		return app.Counter(weft.Series{Metric: "bulkhead.calls", Of: c.Name, Case: outcome})
	}
	made := &places{
		app: app, name: c.Name, max: c.Max, fleet: c.Fleet, keyed: map[string]*compartment{},
		admitted: count("admitted"), waited: count("waited"), refused: count("refused"), waitTime: app.Counter(weft.Series{Metric: "bulkhead.wait", Of: c.Name}),
	}
	made.plain = made.newCompartment("")
	if c.Fleet {
		if err := made.clock.open(app); err != nil {
			return nil, err
		}
	}
	p := weft.Ensure(app, c.Name, made)
	if p.max != c.Max || p.fleet != c.Fleet {
		return nil, fmt.Errorf("another bulkhead of that name has max=%d and fleet=%t; make them agree, or give each its own name", p.max, p.fleet)
	}
	app.Gauge(weft.Series{Metric: "bulkhead.inside", Of: c.Name, Case: "running"}, p.running.Load)
	app.Gauge(weft.Series{Metric: "bulkhead.inside", Of: c.Name, Case: "waiting"}, p.waiting.Load)
	return &Bulkhead{p, c.Wait}, nil
}

func (p *places) newCompartment(key string) *compartment {
	return &compartment{key: key, local: semaphore.NewWeighted(int64(p.max))}
}

func (p *places) open(key string) *compartment {
	if key == "" {
		return p.plain
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.keyed[key] == nil {
		p.keyed[key] = p.newCompartment(key)
	}
	p.keyed[key].users++
	return p.keyed[key]
}

func (p *places) close(c *compartment) {
	if c == p.plain {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.users--; c.users == 0 {
		delete(p.keyed, c.key)
	}
}

// Do calls work once it has one of the key's places, or returns [ErrFull] if it gets none in time. The
// key may be empty.
func (b *Bulkhead) Do(ctx context.Context, key string, work func(context.Context) error) error {
	c := b.open(key)
	defer b.close(c)
	if p := c.placeOf(ctx); p != nil && p.join() {
		defer b.leave(p)
		return work(ctx)
	}
	w := wait{Bulkhead: b, in: c}
	if !c.local.TryAcquire(1) {
		if err := w.until(ctx, func(ctx context.Context) error { return c.local.Acquire(ctx, 1) }); err != nil {
			return w.end(ctx, err)
		}
	}
	p := &place{Context: ctx, in: c}
	p.outer, _ = ctx.Value(placeKey{}).(*place)
	p.calls.Store(1)
	defer b.leave(p)
	if b.fleet {
		var err error
		if p.Context, p.release, err = b.lease(ctx, c, &w); err != nil {
			return w.end(ctx, err)
		}
	}
	_ = w.end(ctx, nil)
	p.counted = true
	b.running.Add(1)
	err := work(p)
	if b.fleet && weft.CodeOf(err) == weft.Canceled && ctx.Err() == nil && errors.Is(context.Cause(p), errLost) {
		return weft.Wrap(weft.Unavailable, "", fmt.Errorf("%w: %w", errLost, err)) // the caller has not hung up
	}
	return err
}
