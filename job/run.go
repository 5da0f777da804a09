package job

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/retry"
)

const (
	// A job that this node cannot run is offered again after unrunnablePause, since another release
	// may be running too. It fails when it has waited for unrunnableLimit.
	unrunnablePause, unrunnableLimit = 5 * time.Second, time.Hour
	// spareAttempts are extra attempts for a job whose node died during its last one. They are
	// limited, since the job may be the cause.
	spareAttempts = 3
	reportTimeout = 30 * time.Second
)

var errStopping = errors.New("the node is stopping")

// A Run is one attempt at a job.
type Run struct {
	// ID is the same for all attempts. Give it to other services as an idempotency key.
	ID   string
	Name string
	// Attempt is 1 at first.
	Attempt int
}

type runKey struct{}

// RunFrom returns the attempt that ctx belongs to, or the zero Run.
func RunFrom(ctx context.Context) Run {
	run, _ := ctx.Value(runKey{}).(Run)
	return run
}

// open decodes a stored job. An error says why this node cannot run it, and args is then nil.
func (c *Client) open(name string, data []byte) (p payload, args any, err error) {
	if p, err = decodePayload(data); err != nil {
		return p, nil, err
	}
	d := c.find(name)
	if d == nil {
		return p, nil, errors.New("no method on this node has the job's name")
	}
	p.omit = d.omit
	args, err = p.decodeArgs(d.params)
	return p, args, err
}

// run is [Plan.Run].
func (c *Client) run(ctx context.Context, name string, data []byte, attempt int) Result {
	p, args, err := c.open(name, data)
	run := Run{ID: p.ID, Name: name, Attempt: attempt}
	if err == nil {
		var restored context.Context
		if restored, err = c.app.Restore(ctx, weft.Envelope(p.Call)); err == nil {
			d := c.find(name)
			result := d.attempt(context.WithValue(restored, runKey{}, run), &p, args, run)
			d.counters[result.Next].Add(1)
			return result
		}
	}
	err = fmt.Errorf("the job cannot run here: %w", err)
	if time.Since(p.Due) > unrunnableLimit && time.Since(c.began) > unrunnableLimit {
		return Result{Next: GiveUp, Error: c.report(ctx, &p, args, run, err)}
	}
	_, text := p.describe(args, err)
	if now, last := time.Now().Unix(), c.warned.Load(); now-last >= 60 && c.warned.CompareAndSwap(last, now) {
		c.app.Logger().WarnContext(ctx, "weft: a job waits for a node that can run it", "job", name, "id", p.ID, "error", text)
	}
	return Result{Next: Postpone, After: unrunnablePause, Error: text}
}

func (d *definition) attempt(ctx context.Context, p *payload, args any, run Run) Result {
	c := d.client
	err := errors.New("its node has died during each of its last attempts")
	if run.Attempt <= d.Attempts+spareAttempts {
		if err = d.call(ctx, args); err == nil {
			return Result{}
		}
		args, _ = p.decodeArgs(d.params) // the body may have changed them
	}
	_, text := p.describe(args, err)
	switch {
	case errors.Is(err, errElsewhere):
		return Result{Next: Postpone, After: time.Second, Error: text}
	case c.stopping.Err() != nil:
		return Result{Next: Postpone, Error: errStopping.Error()}
	case ctx.Err() != nil:
		return Result{Next: Postpone, Error: text}
	case run.Attempt >= d.Attempts || isPermanent(err):
		return Result{Next: GiveUp, Error: c.report(ctx, p, args, run, err)}
	}
	c.app.Logger().WarnContext(ctx, "weft: a job's attempt failed, and another follows", "job", run.Name, "id", run.ID, "attempt", run.Attempt, "error", text)
	return Result{Next: Repeat, After: max(retry.After(run.Attempt, d.Backoff, d.MaxBackoff), min(weft.RetryAfter(err), maxDelay)), Error: text}
}

// call runs the job until its timeout, or until the node hands its jobs back.
func (d *definition) call(ctx context.Context, args any) error {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	defer context.AfterFunc(d.client.stopping, cancel)()
	return protect(func() error { return d.run(ctx, args) })
}

// protect runs the application's code and waits for it. That has a goroutine of its own,
// because it may call [runtime.Goexit].
func protect(work func() error) error {
	done := make(chan error, 1)
	go weft.Protect(work, func(err error) { done <- err })
	return <-done
}

// isPermanent reports whether another attempt would fail the same way. A conflict and a rate
// limit are temporary.
func isPermanent(err error) bool {
	return slices.Contains([]weft.Code{weft.Invalid, weft.Unauthenticated, weft.Forbidden, weft.NotFound, weft.TooLarge}, weft.CodeOf(err))
}

// report tells of a failure, and returns its error without secrets.
func (c *Client) report(ctx context.Context, p *payload, args any, run Run, err error) string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	argsText, text := p.describe(args, err)
	attrs := []slog.Attr{slog.String("job", run.Name), slog.String("id", run.ID), slog.String("args", argsText), slog.String("error", text)}
	if id := p.Call.Caller.RequestID; id != "" {
		attrs = append(attrs, slog.String("request_id", id))
	}
	if p, ok := errors.AsType[*weft.PanicError](err); ok {
		attrs = append(attrs, slog.String("stack", string(p.Stack)))
	}
	c.app.Logger().LogAttrs(ctx, slog.LevelError, "weft: a job failed", attrs...)
	if handler, ok := weft.Lookup[failureHandler](c.app, ""); ok {
		err := protect(func() error {
			handler(weft.WithCaller(ctx, p.Call.Caller), Failure{run, argsText, err})
			return nil
		})
		if err != nil {
			c.app.Logger().ErrorContext(ctx, "weft: the handler of failed jobs did not return", "error", err)
		}
	}
	return text
}
