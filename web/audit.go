package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/httpx"
)

// maxAudited is how much [Audit] keeps of a response, of a stream, and of multipart fields.
const maxAudited = 64 << 10

// Audit records each request in the App's audit trail. Its arguments are its JSON,
// form or multipart body, without the content of files, and its result is a JSON
// response. A status of 400 or more, an error or a panic is a failure. If it could
// not be recorded, it is refused with 503.
//
// It goes after the login middleware, and before guards whose denials are to be recorded.
func Audit(app *weft.App, op audit.Operation) (Middleware, error) {
	recorder, err := audit.New(app, op)
	if err != nil {
		return nil, fmt.Errorf("web: Audit: %w", err)
	}
	return httpx.Bounded(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			outer := r
			r = reach(r)
			args, release := auditedBody(r, !op.NoArgs)
			defer release()
			ctx, call, err := recorder.Begin(r.Context(), args)
			if err != nil {
				Fail(w, r, err)
				return
			}
			a := &audited{call: call, request: withPathValues(r.WithContext(ctx)), keep: !op.NoResult}
			a.ResponseWriter = w
			call.BeforeCommit(a.describe)
			defer httpx.HandBack(a.request, outer, outer.MultipartForm)
			a.serve(next)
		})
	}), nil
}

// audited is a request that is being served, and its writer. Unlike a Tap, it lets
// the handler learn that the client has gone.
type audited struct {
	httpx.Writer
	call    *audit.Call
	request *http.Request
	keep    bool
	body    []byte
}

func (a *audited) keeps() bool {
	a.keep = a.keep && strings.Contains(a.Header().Get("Content-Type"), "json")
	return a.keep
}

func (a *audited) Write(p []byte) (int, error) {
	if a.keeps() {
		a.body = append(a.body, p[:min(len(p), maxAudited-len(a.body))]...)
	}
	return a.Writer.Write(p)
}

// ReadFrom keeps io.Copy from bypassing Write.
func (a *audited) ReadFrom(src io.Reader) (int64, error) {
	if a.keeps() {
		return io.Copy(struct{ io.Writer }{a}, src)
	}
	return a.Writer.ReadFrom(src)
}

func (a *audited) serve(next http.Handler) {
	returned := false
	defer func() {
		if returned {
			whenAnswered(&a.Writer, a.request, func() { a.end(nil) })
			return
		}
		value := recover()
		a.end(&weft.PanicError{Value: value})
		if value != nil { // or else the goroutine is exiting
			panic(value)
		}
	}()
	next.ServeHTTP(a, a.request)
	returned = true
}

// describe notes the route, and returns the context that has the caller.
func (a *audited) describe() context.Context {
	a.call.SetRoute(a.request.Pattern, pathValues(a.request))
	if caller := OutcomeOf(a.request).Caller; caller.User != "" {
		return weft.WithCaller(a.request.Context(), caller)
	}
	return a.request.Context()
}

func (a *audited) end(err error) {
	outcome := OutcomeOf(a.request)
	err = cmp.Or(err, outcome.Err)
	if status := cmp.Or(a.Status(), outcome.Status); err == nil && status >= http.StatusBadRequest {
		err = errors.New(strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status))))
	}
	var result any
	if head := bytes.TrimSpace(a.body); len(head) > 0 && bytes.IndexByte([]byte(`{["-0123456789tfn`), head[0]) >= 0 { // not compressed
		result = jsonUpTo(a.body, maxAudited)
	}
	a.call.End(a.describe(), result, err)
}
