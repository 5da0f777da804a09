package web

import (
	"cmp"
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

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

// OutcomeOf returns what has become of r. Middleware inside an [Edge] calls it once its next handler
// has returned. Outside an Edge it returns the zero Outcome.
//
// Panics and a router's own refusals are rendered later, and only [Config.Observe] gets their errors.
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

// reach notes that r has got this far. Outside an Edge, it says who the client is instead.
func reach(r *http.Request) *http.Request {
	if x := httpx.From(r.Context()); x != nil {
		x.Reach(r)
		return r
	}
	if ctx := httpx.WithClient(r.Context(), r); ctx != r.Context() {
		return r.WithContext(ctx)
	}
	return r
}

// whenAnswered is for middleware whose next handler has returned, having written
// to w. It calls end once the status is known, which may be only when the Edge
// has finished: Echo renders a returned error, and Gin a bare status, after its
// middleware.
func whenAnswered(w *httpx.Writer, r *http.Request, end func()) {
	if x := httpx.From(r.Context()); x != nil && w.Status() == 0 {
		x.AtEnd(end)
	} else {
		end()
	}
}
