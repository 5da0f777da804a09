package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/internal/httpx"
)

const (
	defaultRetention  = 24 * time.Hour
	maxIdempotencyKey = 255
	// hangUpGrace is how long a handler runs on for a client that may come back.
	hangUpGrace = 5 * time.Minute
)

// DedupeConfig sets up [Dedupe].
type DedupeConfig struct {
	// Within is how long a success refuses its twins. Default: 5s.
	Within time.Duration
	// Retention is how long the response to an Idempotency-Key is kept. Default: 24h.
	Retention time.Duration
}

// Dedupe refuses with 409 a request whose caller, method, path, query and body are
// those of one that is running or has just succeeded. A status of 400 or more, an
// error or a panic is a failure, which can be retried at once. Safe methods pass.
//
// A request with an Idempotency-Key is known by that key instead. Its handler runs
// on if the client hangs up, and a retry gets the stored response, or 409 if that
// is past [dedupe.MaxResult]. A different request with the same key gets 422.
//
// It goes after the login middleware. Anonymous clients are told apart by
// address, credentials and user agent.
func Dedupe(app *weft.App, c DedupeConfig) (Middleware, error) {
	twins, twinsErr := newGuard(app, "web", c.Within)
	keys, keysErr := newGuard(app, "web key", cmp.Or(c.Retention, defaultRetention))
	if err := errors.Join(twinsErr, keysErr); err != nil {
		return nil, err
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if httpx.IsSafe(r.Method) {
				next.ServeHTTP(w, r)
				return
			}
			r = reach(r)
			switch key, err := idempotencyKey(r); {
			case err != nil:
				Fail(w, r, err)
			case key == "":
				twins.serve(next, w, r, "")
			default:
				keys.serve(next, w, r, key)
			}
		})
	}, nil
}

// idempotencyKey takes the draft's quoted string, or the bare one that most clients send.
func idempotencyKey(r *http.Request) (string, error) {
	values := r.Header["Idempotency-Key"]
	if len(values) == 0 {
		return "", nil
	}
	key := values[0]
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = key[1 : len(key)-1]
	}
	if len(values) > 1 || key == "" || len(key) > maxIdempotencyKey || strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", &httpx.Refusal{Code: weft.Invalid, Message: httpx.MsgBadKey, Field: "Idempotency-Key"}
	}
	return key, nil
}

type guard struct {
	*dedupe.Guard
	name guardName
}

// A guardName marks, in its context, a request that the guard has admitted. Where
// a route and the whole app have equal guards, it would otherwise be its own twin.
type guardName string

func newGuard(app *weft.App, kind string, within time.Duration) (guard, error) {
	name := fmt.Sprint(kind, " ", within)
	g, err := dedupe.New(app, dedupe.Config{Name: name, Within: within})
	return guard{g, guardName(name)}, err
}

func (g guard) serve(next http.Handler, w http.ResponseWriter, r *http.Request, key string) {
	ctx := r.Context()
	if ctx.Value(g.name) != nil {
		next.ServeHTTP(w, r)
		return
	}
	fingerprint, release, err := fingerprintOf(r)
	if err != nil {
		Fail(w, r, err)
		return
	}
	defer release()
	submission := dedupe.Submission{Key: anonymousMarks(r) + fingerprint}
	if key != "" {
		submission = dedupe.Submission{Key: anonymousMarks(r) + key, Fingerprint: fingerprint}
	}
	attempt, stored, err := g.Begin(ctx, submission)
	if err == nil && attempt == nil {
		err = replay(w, stored)
	}
	if err != nil {
		Fail(w, r, err)
	}
	if attempt == nil {
		return
	}

	run := &run{attempt: attempt, ctx: context.WithoutCancel(ctx), exchange: httpx.From(ctx)}
	run.writer.ResponseWriter = w
	if key != "" {
		run.recording = newRecording(w.Header())
		run.writer.Tap = run.recording
		var stop func()
		ctx, stop = outlive(ctx)
		defer stop()
	}
	inner := r.WithContext(context.WithValue(ctx, g.name, true))
	defer removeUploads(inner, r.MultipartForm)
	run.serve(next, inner)
}

// outlive returns a context that keeps ctx's deadline, but is canceled only a while after it.
func outlive(ctx context.Context) (_ context.Context, stop func()) {
	inner, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(hangUpGrace):
			cancel()
		case <-inner.Done():
		}
	})
	bounded, release := inner, func() {}
	if deadline, ok := ctx.Deadline(); ok {
		bounded, release = context.WithDeadline(inner, deadline)
	}
	return bounded, func() { unwatch(); release(); cancel() }
}

// A run is an attempt that is being served.
type run struct {
	attempt   *dedupe.Attempt
	ctx       context.Context
	exchange  *httpx.Exchange // nil outside an Edge
	writer    httpx.Writer
	recording *recording // nil without an Idempotency-Key
}

func (a *run) serve(next http.Handler, r *http.Request) {
	returned := false
	defer func() {
		switch {
		case !returned:
			a.attempt.Fail(a.ctx)
		case a.writer.Status() == 0 && a.exchange != nil:
			// Echo renders a returned error, and Gin a bare status, after its middleware.
			a.exchange.AtEnd(a.end)
		default:
			a.end()
		}
	}()
	next.ServeHTTP(&a.writer, r)
	returned = true
}

func (a *run) end() {
	x, status, bypassed := a.exchange, a.writer.Status(), false
	if status == 0 && x != nil {
		status, bypassed = x.Writer.Status(), x.Writer.HasBody()
	}
	switch {
	case status >= http.StatusBadRequest, x != nil && x.Failure() != nil:
		a.attempt.Fail(a.ctx)
	case a.recording == nil, status == http.StatusSwitchingProtocols:
		a.attempt.Succeed(a.ctx, nil)
	case bypassed:
		x.Policy.Log().ErrorContext(a.ctx, "weft: a response went past web.Dedupe, so its retries get 409 and not a replay; "+
			"make the framework's adapter pass on the middleware's writer", "path", weft.CallerFrom(a.ctx).Request.Path)
		a.attempt.Succeed(a.ctx, nil)
	default:
		a.attempt.Succeed(a.ctx, a.recording.result(cmp.Or(status, http.StatusOK)))
	}
}
