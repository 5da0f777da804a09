package httpx

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
)

// Fail answers a request with an error, logs it if it is the server's fault, and
// records it for outer layers. A response that has begun gets nothing more.
func Fail(w http.ResponseWriter, r *http.Request, err error) {
	ctx, policy := r.Context(), PolicyOf(r)
	mapped := Map(policy.MapError, err)
	problem := ProblemOf(mapped, policy.Languages.Answering(w, r))
	problem.RequestID = weft.RequestID(ctx)
	late := false
	if x := From(ctx); x != nil {
		if x.answered.Load() {
			return
		}
		late = x.Writer.Status() != 0
		x.Reach(r)
		x.record(&Failure{Err: err, Status: problem.Status, Late: late})
	}
	fault := late || problem.Status >= http.StatusInternalServerError
	if problem.Code == weft.Canceled {
		fault = ctx.Err() == nil // the client is still there, so the server gave up
	}
	if fault {
		policy.Log().ErrorContext(ctx, "weft: a request has failed",
			"method", r.Method, "path", r.URL.Path, "request_id", problem.RequestID, "error", err)
	}
	if late {
		return
	}
	h := w.Header()
	// These describe the body that was meant to be sent. Content-Encoding stays, as
	// in http.Error, because compressing middleware sets it beforehand.
	for _, name := range [...]string{"Content-Length", "Content-Disposition", "Content-Range", "Etag", "Last-Modified", "Expires"} {
		delete(h, name)
	}
	h.Set("Cache-Control", "no-store")
	if problem.Status == http.StatusUnauthorized {
		Challenge(h, r)
		problem.Login = !problem.Generic && isLogin(r)
	}
	if e, ok := errors.AsType[*limit.ExceededError](err); ok && problem.Code == weft.RateLimited {
		AddRateLimit(h, e.Rule, e.Count, e.Per, limit.Decision{Reset: e.RetryAfter})
	}
	if after := weft.RetryAfter(mapped); after > 0 {
		h.Set("Retry-After", strconv.FormatInt(seconds(after), 10))
	}
	if policy.Failure != nil {
		policy.Failure(w, problem)
	} else {
		WriteProblem(w, problem)
	}
}

// isLogin reports whether r looks like an attempt to log in, and not like the use of a session.
func isLogin(r *http.Request) bool {
	return strings.HasSuffix(strings.ToLower(r.URL.Path), "login") || r.Method == http.MethodPost && r.Header.Get("Authorization") == ""
}

// A ProblemEnvelope is a Problem as {code,msg}.
type ProblemEnvelope struct {
	Code      int               `json:"code"`
	Msg       string            `json:"msg"`
	Field     string            `json:"field,omitempty"`
	Fields    []weft.FieldError `json:"fields,omitempty"`
	RequestID string            `json:"requestId,omitempty"`
}

// WriteProblem is the default rendering of an error.
func WriteProblem(w http.ResponseWriter, p *Problem) {
	_ = WriteJSON(w, p.Status, TypeJSON, ProblemEnvelope{p.Status, p.Message, p.Field, p.Fields, p.RequestID}) // always encodes
}
