// Package retry runs a method again when it fails.
//
//	//weft:retry attempts=3 backoff=100ms
//	func (p *Payments) doQuote(ctx context.Context, id int64) (Quote, error)
//
// It repeats after errors that may be transient: faults, errors without a code, and datasource.ErrConflict. It never
// repeats a panic, a call in its caller's transaction, or an attempt that has written to a
// datasource, or may have. It cannot see other effects, such as a request that has timed out.
package retry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/breaker"
	"github.com/weft/weft/bulkhead"
	"github.com/weft/weft/datasource"
	pace "github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/txn"
)

const maxAttempts = 1000

// Config sets up a [Retrier].
type Config struct {
	// Name labels its metrics and events. It is required.
	Name string
	// Attempts includes the first. Default: 3.
	Attempts int
	// Backoff is the pause after the first attempt, which doubles up to MaxBackoff. Each is up to
	// a quarter longer, by chance. An error that asks for a longer one than MaxBackoff is
	// returned. Defaults: 100ms and 10s.
	Backoff, MaxBackoff time.Duration
	// When, if set, decides which errors are retried, in place of their codes.
	When func(error) bool
}

// A Retrier repeats work. It is safe for concurrent use.
type Retrier struct {
	config                     Config
	app                        *weft.App
	succeeded, retried, failed *weft.Counter
}

// New returns a Retrier.
func New(app *weft.App, c Config) (*Retrier, error) {
	r, err := newRetrier(app, c)
	if err != nil {
		return nil, fmt.Errorf("retry %q: %w", c.Name, err)
	}
	return r, nil
}

func newRetrier(app *weft.App, c Config) (*Retrier, error) {
	const first, longest = 100 * time.Millisecond, 10 * time.Second
	c.Attempts, c.Backoff = cmp.Or(c.Attempts, 3), cmp.Or(c.Backoff, min(first, cmp.Or(c.MaxBackoff, first)))
	switch c.MaxBackoff = cmp.Or(c.MaxBackoff, max(longest, c.Backoff)); {
	case c.Name == "":
		return nil, errors.New("it has no name; give it one")
	case c.Attempts < 1 || c.Attempts > maxAttempts:
		return nil, fmt.Errorf("attempts is %d; give 1 to %d, the first included", c.Attempts, maxAttempts)
	case c.Backoff < 0 || c.MaxBackoff < c.Backoff:
		return nil, fmt.Errorf("backoff is %v and maxbackoff %v; give positive times, and not a smaller maxbackoff", c.Backoff, c.MaxBackoff)
	}
	count := func(outcome string) *weft.Counter {
		return app.Counter(weft.Series{Metric: "retry.attempts", Of: c.Name, Case: outcome})
	}
	return &Retrier{c, app, count("succeeded"), count("retried"), count("failed")}, nil
}

// Do calls work until it succeeds or is not to be repeated, and returns its last error.
func (r *Retrier) Do(ctx context.Context, work func(context.Context) error) error {
	return r.do(ctx, r.config.When, work)
}

// An attempt is also its own context.
type attempt struct {
	context.Context
	number    int
	exhausted atomic.Bool // a retry inside it has repeated its work, and failed
}

type attemptKey struct{}

func (a *attempt) Value(key any) any {
	if key == (attemptKey{}) {
		return a
	}
	return a.Context.Value(key)
}

// Attempt returns the number of the attempt that ctx belongs to, from 1, or 0 outside any.
func Attempt(ctx context.Context) int {
	if a, ok := ctx.Value(attemptKey{}).(*attempt); ok {
		return a.number
	}
	return 0
}

func (r *Retrier) do(ctx context.Context, when func(error) bool, work func(context.Context) error) error {
	for number := 1; ; number++ {
		watched, writes := txn.Watch(ctx)
		a := &attempt{Context: watched, number: number}
		err := work(a)
		if err == nil {
			r.succeeded.Add(1)
			return nil
		}
		again := number < r.config.Attempts && !a.exhausted.Load() && isSafe(ctx, writes, err) && isTransient(when, err)
		if !again || !r.pause(ctx, number, err) {
			// Retries that are nested add up, and do not multiply.
			if outer, ok := ctx.Value(attemptKey{}).(*attempt); ok && (number > 1 || a.exhausted.Load()) {
				outer.exhausted.Store(true)
			}
			r.failed.Add(1)
			return err
		}
		r.retried.Add(1)
	}
}

// isSafe reports whether another attempt could do no harm.
func isSafe(ctx context.Context, writes *txn.Writes, err error) bool {
	_, panicked := errors.AsType[*weft.PanicError](err)
	if _, open := writes.Reported(); open || panicked || ctx.Err() != nil || txn.Active(ctx) {
		return false
	}
	safe := !errors.Is(err, datasource.ErrInDoubt) && !errors.Is(err, breaker.ErrOpen) && !errors.Is(err, bulkhead.ErrFull)
	writes.Then(false, func(_ context.Context, fate txn.Fate, _ bool) { safe = safe && !fate.MayBeVisible() })
	return safe
}

func isTransient(when func(error) bool, err error) bool {
	if when != nil {
		return when(err)
	}
	return weft.IsFault(err) || weft.CodeOf(err) == weft.Conflict && errors.Is(err, datasource.ErrConflict)
}

// pause waits before the next attempt. It reports false if ctx ends first, and at once if the wait
// would be too long.
func (r *Retrier) pause(ctx context.Context, number int, err error) bool {
	asked := weft.RetryAfter(err)
	wait := max(pace.After(number, r.config.Backoff, r.config.MaxBackoff), asked)
	if deadline, ok := ctx.Deadline(); asked > r.config.MaxBackoff || ok && time.Until(deadline) <= wait {
		return false
	}
	r.app.Report(ctx, weft.Event{Name: "retry", Of: r.config.Name, Err: err, Wait: wait})
	return tasks.Sleep(ctx, wait)
}
