package web

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/internal/httpx"
)

// hangUpGrace is how long a handler runs on for a client that may come back.
const hangUpGrace = 5 * time.Minute

// A guard is one half of [Dedupe]: that for requests with an Idempotency-Key, or that for the rest.
type guard struct {
	*dedupe.Guard
	name guardName
}

// A guardName marks, in its context, a request that the guard has admitted. Where
// a route and the whole app have equal guards, it would otherwise be its own duplicate.
type guardName string

// newGuard names a guard by its setting, as in "web.Dedupe within=5s", so that a
// route's guard and a laxer one around it each keep their own records.
func newGuard(app *weft.App, setting string, within time.Duration, transactional bool) (guard, error) {
	name := fmt.Sprintf("web.Dedupe %s=%v", setting, within)
	g, err := dedupe.New(app, dedupe.Config{Name: name, Within: within, Transactional: transactional})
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
	submission := dedupe.Submission{Key: anonymousDigest(r) + fingerprint}
	if key != "" {
		submission = dedupe.Submission{Key: anonymousDigest(r) + key, Fingerprint: fingerprint}
	}
	attempt, stored, err := g.Begin(ctx, submission)
	if attempt == nil {
		answerDuplicate(w, r, stored, err)
		return
	}

	settleCtx, before := context.WithoutCancel(ctx), w.Header().Clone()
	// A duplicate that only its transaction finds gets the first answer, not the handler's.
	writer := &httpx.Writer{ResponseWriter: w, Drop: func() bool { is, _, _ := attempt.Duplicate(); return is }}
	var response *recording
	if key != "" {
		response = &recording{header: w.Header(), before: before}
		writer.Tap = response
		var stop func()
		ctx, stop = withHangUpGrace(ctx)
		defer stop()
	}
	returned := false
	defer func() {
		if !returned {
			attempt.Fail(settleCtx)
		}
	}()
	ctx, err = attempt.Watch(ctx)
	inner := r.WithContext(context.WithValue(ctx, g.name, true))
	defer httpx.HandBack(inner, r, r.MultipartForm)
	if err != nil {
		Fail(writer, r, err)
	} else {
		next.ServeHTTP(writer, inner)
	}
	x := httpx.From(ctx)
	if is, stored, err := attempt.Duplicate(); is && writer.Status() == 0 {
		clear(w.Header())
		maps.Copy(w.Header(), before)
		x.Answer(func() { answerDuplicate(w, r, stored, err) })
		return
	}
	returned = true
	whenAnswered(writer, inner, func() { settle(settleCtx, attempt, writer.Status(), response) })
}

func answerDuplicate(w http.ResponseWriter, r *http.Request, stored []byte, err error) {
	if err == nil {
		err = replay(w, r, stored)
	}
	if err != nil {
		Fail(w, r, err)
	}
}

// withHangUpGrace returns a context that keeps ctx's deadline, but is canceled only a while after it.
func withHangUpGrace(ctx context.Context) (_ context.Context, stop func()) {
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

// settle ends an attempt whose handler has returned. The response is nil without an Idempotency-Key.
func settle(ctx context.Context, attempt *dedupe.Attempt, status int, response *recording) {
	x, bypassed := httpx.From(ctx), false
	if status == 0 && x != nil {
		status, bypassed = x.Writer.Status(), x.Writer.HasBody()
	}
	switch {
	case status >= http.StatusBadRequest, x != nil && x.Failure() != nil:
		attempt.Fail(ctx)
	case response == nil, status == http.StatusSwitchingProtocols:
		attempt.Succeed(ctx, nil)
	case bypassed:
		x.Policy.Log().ErrorContext(ctx, "weft: a response bypassed web.Dedupe, so its retries get 409 and not a replay; "+
			"make the framework's adapter pass on the middleware's writer", "path", weft.CallerFrom(ctx).Request.Path)
		attempt.Succeed(ctx, nil)
	default:
		attempt.Succeed(ctx, response.result(cmp.Or(status, http.StatusOK)))
	}
}
