package web

import (
	"cmp"
	"fmt"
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
	e.budget.Open(&x.Account, w)
	defer x.Account.Close()
	caller := e.callerOf(outer)
	r := outer.WithContext(weft.WithCaller(x, caller))
	h := w.Header()
	h.Set(httpx.RequestIDHeader, caller.RequestID)
	_, encoded := h["Content-Encoding"]

	defer func() {
		recovered := recover()
		if recovered != nil {
			x.Writer.Discard()
			if !encoded {
				delete(h, "Content-Encoding") // the panic has ended the middleware that set it
			}
		}
		abort := conclude(x, r, recovered)
		x.End()
		r.Pattern = cmp.Or(x.Pattern(), r.Pattern) // login middleware has a copy of its own
		httpx.HandBack(r, outer, outer.MultipartForm)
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
		p := &weft.PanicError{Value: recovered, Stack: debug.Stack()}
		httpx.Fail(&x.Writer, r, fmt.Errorf("%w\n%s", p, p.Stack))
	case stock == http.StatusNotFound:
		httpx.Fail(&x.Writer, r, errNoRoute)
	case stock == http.StatusMethodNotAllowed:
		httpx.Fail(&x.Writer, r, errWrongMethod)
	}
	f := x.Failure()
	return f != nil && f.Late
}
