// Package breaker stops calling something that keeps failing.
//
//	//weft:breaker name=provider ratio=0.5 min=20 open=30s
//	func (p *Payments) doCharge(ctx context.Context, id int64) (Receipt, error)
//
// It counts faults, timeouts and panics. Clients' mistakes and callers who hang up do not count at all.
// While it is open, calls fail at once. Then one call is let through, and its outcome decides.
// Each node has its own breakers.
package breaker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/weft/weft"
	"github.com/weft/weft/bulkhead"
)

// maxKeys bounds the circuits of one breaker. Past it, those that are used least are forgotten.
const maxKeys = 10_000

// ErrOpen matches the error of a call that was not made. Its code is [weft.Unavailable], and
// [weft.RetryAfter] gives the time until the next trial.
var ErrOpen error = &weft.Error{Code: weft.Unavailable, Message: "a service that this needs is failing; try again later"}

// Config sets up a [Breaker].
type Config struct {
	// Name identifies it. All that have one name share their counts, and must agree on the rest.
	Name string
	// Ratio is the share of failures at which it opens. Default: 0.5.
	Ratio float64
	// Min is how many calls the window must hold before it can open. Default: 20.
	Min int
	// Window is how long a call counts. Default: 1m.
	Window time.Duration
	// Open is how long it stays open. Default: 30s.
	Open time.Duration
}

// A Breaker has a circuit for each key. It is safe for concurrent use.
type Breaker struct {
	config                     Config
	app                        *weft.App
	plain                      *circuit // of the empty key
	keyed                      *otter.Cache[string, *circuit]
	succeeded, failed, refused *weft.Counter
}

// New returns the App's Breaker of that name, and makes it if there is none.
func New(app *weft.App, c Config) (*Breaker, error) {
	b, err := newBreaker(app, c)
	if err != nil {
		return nil, fmt.Errorf("breaker %q: %w", c.Name, err)
	}
	return b, nil
}

func newBreaker(app *weft.App, c Config) (*Breaker, error) {
	c.Ratio, c.Min, c.Window, c.Open = cmp.Or(c.Ratio, 0.5), cmp.Or(c.Min, 20), cmp.Or(c.Window, time.Minute), cmp.Or(c.Open, 30*time.Second)
	switch {
	case c.Name == "":
		return nil, errors.New("it has no name; give it one")
	case !(c.Ratio > 0 && c.Ratio <= 1):
		return nil, fmt.Errorf("ratio is %v; give a share above 0 and up to 1, such as 0.5", c.Ratio)
	case c.Min < 1 || c.Window < time.Millisecond || c.Open < time.Millisecond:
		return nil, errors.New("min, window or open is too small; give at least 1 call, and at least 1ms")
	}
	count := func(outcome string) *weft.Counter {
		return app.Counter(weft.Series{Metric: "breaker.calls", Of: c.Name, Case: outcome})
	}
	made := &Breaker{config: c, app: app, succeeded: count("succeeded"), failed: count("failed"), refused: count("refused")}
	made.plain = made.newCircuit()
	made.keyed = otter.Must(&otter.Options[string, *circuit]{MaximumSize: maxKeys, Executor: func(upkeep func()) { upkeep() }})
	b := weft.Ensure(app, c.Name, made)
	if b.config != c {
		return nil, fmt.Errorf("another breaker of that name has %+v; make them agree, or give each its own name", b.config)
	}
	for name, due := range map[string]bool{"open": false, "half_open": true} {
		app.Gauge(weft.Series{Metric: "breaker.circuits", Of: c.Name, Case: name}, func() int64 { return b.count(due) })
	}
	return b, nil
}

// count returns how many circuits are half-open (their trial call is due) or, if due is false, open.
func (b *Breaker) count(due bool) (n int64) {
	add := func(c *circuit) {
		if trial := c.trial.Load(); trial != nil && trial.Before(time.Now()) == due {
			n++
		}
	}
	add(b.plain)
	for c := range b.keyed.Values() {
		add(c)
	}
	return n
}

func (b *Breaker) circuit(key string) *circuit {
	if key == "" {
		return b.plain
	}
	c, found := b.keyed.GetIfPresent(key)
	if !found {
		c, _ = b.keyed.SetIfAbsent(key, b.newCircuit())
	}
	return c
}

// Do calls work and counts its outcome, or returns [ErrOpen] if the key's circuit is open. The key may
// be empty.
func (b *Breaker) Do(ctx context.Context, key string, work func(context.Context) error) error {
	c := b.circuit(key)
	done, err := c.Allow()
	if err != nil {
		if c.isTriedBy(ctx) { // the trial call has made this one, and would always fail without it
			return work(ctx)
		}
		return b.refuse(ctx, c)
	}
	if c.trial.Load() != nil {
		t := &trialCall{of: c, outer: trialOf(ctx)}
		defer t.ended.Store(true)
		ctx = context.WithValue(ctx, trialKey{}, t)
	}
	late, outcome := ctx.Err() != nil, weft.ErrPanicking
	defer func() { b.note(ctx, c, done, outcome) }()
	err = work(ctx)
	if outcome = err; err != nil && (late || errors.Is(ctx.Err(), context.Canceled) || !weft.IsFault(err) || errors.Is(err, bulkhead.ErrFull)) {
		outcome = errIgnored
	}
	return err
}

func (b *Breaker) note(ctx context.Context, c *circuit, done func(error), outcome error) {
	before := c.trial.Load()
	done(outcome)
	switch after := c.trial.Load(); {
	case outcome == nil:
		if b.succeeded.Add(1); before != nil && after == nil {
			b.app.Logger().InfoContext(ctx, "weft: a breaker has closed", "breaker", b.config.Name)
		}
	case !errors.Is(outcome, errIgnored):
		if b.failed.Add(1); before == nil && after != nil {
			b.app.Logger().WarnContext(ctx, "weft: a breaker has opened", "breaker", b.config.Name, "code", weft.CodeOf(outcome))
		}
	}
}

func (b *Breaker) refuse(ctx context.Context, c *circuit) error {
	open := *ErrOpen.(*weft.Error)                    //nolint:errorlint // it is declared above
	open.RetryAfter = min(time.Second, b.config.Open) // while a trial is under way
	if trial := c.trial.Load(); trial != nil && time.Until(*trial) > 0 {
		open.RetryAfter = time.Until(*trial)
	}
	b.refused.Add(1)
	b.app.Report(ctx, weft.Event{Name: "breaker.open", Of: b.config.Name, Err: &open})
	return &open
}
