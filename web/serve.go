package web

import (
	"cmp"
	"fmt"
	"mime/multipart"
	"net/http"
	"runtime/debug"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

var (
	errNoRoute     error = weft.NotFound
	errWrongMethod error = &httpx.Refusal{Code: weft.Invalid, Status: http.StatusMethodNotAllowed, Message: httpx.MsgWrongMethod}
)

func (e *Edge) serve(next http.Handler, w http.ResponseWriter, outer *http.Request) {
	x := &httpx.Exchange{Context: outer.Context(), Policy: &e.policy}
	x.Writer.ResponseWriter, x.Writer.Intercept = w, true
	caller := e.callerOf(outer)
	r := outer.WithContext(weft.WithCaller(x, caller))
	h := w.Header()
	h[requestIDHeader] = []string{caller.RequestID}
	_, encoded := h["Content-Encoding"]

	defer func() {
		recovered := recover()
		if recovered != nil {
			x.Writer.Discard()
			if !encoded {
				delete(h, "Content-Encoding") // whoever promised it has been unwound
			}
		}
		abort := conclude(x, r, recovered)
		x.End()
		removeUploads(r, outer.MultipartForm)
		if e.observe != nil {
			e.observe(r, OutcomeOf(r))
		}
		if abort {
			panic(http.ErrAbortHandler)
		}
	}()
	next.ServeHTTP(&x.Writer, r)
}

// conclude renders what the handler left unrendered. It reports whether the
// connection must be aborted, so that half a response is not taken for a whole.
func conclude(x *httpx.Exchange, r *http.Request, recovered any) (abort bool) {
	if recovered == http.ErrAbortHandler { //nolint:errorlint // as the server compares it
		x.Abort(http.ErrAbortHandler)
		return true
	}
	r = cmp.Or(x.Innermost(), r)
	switch stock := x.Writer.Finish(); {
	case recovered != nil:
		httpx.Fail(&x.Writer, r, fmt.Errorf("panic: %v\n%s", recovered, debug.Stack()))
	case stock == http.StatusNotFound:
		httpx.Fail(&x.Writer, r, errNoRoute)
	case stock == http.StatusMethodNotAllowed:
		httpx.Fail(&x.Writer, r, errWrongMethod)
	}
	f := x.Failure()
	return f != nil && f.Late
}

// removeUploads deletes the temporary files of a form that was parsed on a copy
// of the request. The server only does so for the original.
func removeUploads(copied *http.Request, inherited *multipart.Form) {
	if form := copied.MultipartForm; form != nil && form != inherited {
		_ = form.RemoveAll()
	}
}

// An Outcome is what has become of a request.
type Outcome struct {
	// Status is the true one, even if the renderer sent 200. It is 200 if nothing
	// has been written, and 101 after a hijack.
	Status int
	// Err is what the request was failed with, in full, or nil.
	Err error
	// Caller is the innermost that this package saw, so it has the user if a
	// handler or filter of this package ran after the login middleware.
	Caller weft.Caller
}

// OutcomeOf is for middleware inside an [Edge], once its next handler has
// returned. Outside an Edge it returns the zero Outcome. Panics and a router's
// own refusals are rendered later, and only [Config.Observe] gets their errors.
func OutcomeOf(r *http.Request) Outcome {
	x := httpx.From(r.Context())
	if x == nil {
		return Outcome{}
	}
	o := Outcome{Status: cmp.Or(x.Writer.Status(), x.Writer.Held(), http.StatusOK), Caller: weft.CallerFrom(r.Context())}
	if inner := x.Innermost(); inner != nil && o.Caller.User == "" {
		o.Caller = weft.CallerFrom(inner.Context())
	}
	if f := x.Failure(); f != nil {
		o.Status, o.Err = f.Status, f.Err
	}
	return o
}

// reach notes that r has got this far, and returns it with the client's address,
// which it lacks outside an Edge.
func reach(r *http.Request) *http.Request {
	if x := httpx.From(r.Context()); x != nil {
		x.Reach(r)
		return r
	}
	caller := weft.CallerFrom(r.Context())
	if caller.Addr.IsValid() {
		return r
	}
	caller.Addr = parseAddr(r.RemoteAddr)
	return r.WithContext(weft.WithCaller(r.Context(), caller))
}
