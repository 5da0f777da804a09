package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/internal/redact"
)

// maxAudited is how much of a request's or a response's body [Audit] looks at.
const maxAudited = 64 << 10

// Audit records each request in the App's audit trail. Its arguments are its JSON
// or form body, and its result a JSON response. A status of 400 or more, an error
// or a panic is a failure. If it could not be recorded, it is refused with 503.
//
// It goes after the login middleware, and before guards whose denials are to be recorded.
func Audit(app *weft.App, op audit.Operation) (Middleware, error) {
	recorder, err := audit.New(app, op)
	if err != nil {
		return nil, fmt.Errorf("weft: web: %w", err)
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			outer := r
			r = withRequest(reach(r))
			ctx, call, err := recorder.Begin(r.Context(), auditedBody(r))
			if err != nil {
				Fail(w, r, err)
				return
			}
			a := &audited{call: call, request: withPathValues(r.WithContext(ctx)), keep: !op.NoResult}
			a.ResponseWriter = w
			defer removeUploads(a.request, outer.MultipartForm)
			a.serve(next)
		})
	}, nil
}

// withRequest gives the caller what an Edge would have.
func withRequest(r *http.Request) *http.Request {
	caller := weft.CallerFrom(r.Context())
	if caller.Request != nil {
		return r
	}
	caller.Request = &weft.Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, UserAgent: r.UserAgent()}
	return r.WithContext(weft.WithCaller(r.Context(), caller))
}

// auditedBody describes r's body, and leaves all of it to the handler.
func auditedBody(r *http.Request) any {
	kind := httpx.KindOf(r)
	switch {
	case !httpx.HasBody(r):
		return nil
	case kind != httpx.JSON && kind != httpx.Form, httpx.Header(r, "Content-Encoding") != "":
		return "[upload]"
	}
	head, err := peek(r)
	if err != nil || bytes.IndexByte(head, 0) >= 0 { // no secret can be told in UTF-16
		return "[unreadable]"
	}
	if text := httpx.TrimBOM(head); kind == httpx.JSON || json.Valid(text) { // curl calls any body a form
		return json.RawMessage(text)
	}
	form, err := url.ParseQuery(string(head))
	if err != nil && len(form) == 0 {
		return "[unreadable]"
	}
	return form // as the handler gets it, without the pairs that are malformed
}

// peek returns the start of r's body.
func peek(r *http.Request) ([]byte, error) {
	if r.ContentLength > 0 && r.ContentLength <= maxAudited {
		return httpx.Body(r)
	}
	head, err := io.ReadAll(io.LimitReader(r.Body, maxAudited))
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), r.Body), r.Body}
	return head, err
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

func (a *audited) Write(p []byte) (int, error) {
	if a.keep = a.keep && strings.Contains(a.Header().Get("Content-Type"), "json"); a.keep {
		a.body = append(a.body, p[:min(len(p), maxAudited-len(a.body))]...)
	}
	return a.Writer.Write(p)
}

func (a *audited) serve(next http.Handler) {
	returned := false
	defer func() {
		switch x := httpx.From(a.request.Context()); {
		case !returned:
			a.end(weft.ErrPanicking)
		case a.Status() == 0 && x != nil:
			// Echo renders a returned error, and Gin a bare status, after its middleware.
			x.AtEnd(func() { a.end(nil) })
		default:
			a.end(nil)
		}
	}()
	next.ServeHTTP(a, a.request)
	returned = true
}

func (a *audited) end(err error) {
	ctx, outcome := a.request.Context(), OutcomeOf(a.request)
	if outcome.Caller.User != "" {
		ctx = weft.WithCaller(ctx, outcome.Caller)
	}
	err = cmp.Or(err, outcome.Err)
	if status := cmp.Or(a.Status(), outcome.Status); err == nil && status >= http.StatusBadRequest {
		err = errors.New(strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status))))
	}
	var result any
	if head := bytes.TrimSpace(a.body); len(head) > 0 && bytes.IndexByte([]byte(`{["-0123456789tfn`), head[0]) >= 0 { // not compressed
		result = json.RawMessage(a.body)
	}
	a.call.SetRoute(a.request.Pattern, pathValues(a.request))
	a.call.End(ctx, result, err)
}

// withPathValues lets audited methods mask the path's secrets.
func withPathValues(r *http.Request) *http.Request {
	if params := pathValues(r); params != nil {
		return r.WithContext(weft.Carry(r.Context(), params))
	}
	return r
}

// pathValues returns the wildcards of the pattern that r has matched.
func pathValues(r *http.Request) (values redact.PathParams) {
	for segment := range strings.SplitSeq(r.Pattern, "/") {
		if name, ok := strings.CutPrefix(segment, "{"); ok {
			if values == nil {
				values = redact.PathParams{}
			}
			name = strings.TrimRight(name, ".}")
			values[name] = r.PathValue(name)
		}
	}
	return values
}
