package console

import (
	"context"
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

// An Authorizer decides what a request may do. It is asked for every request,
// from several goroutines. An error refuses the request with the status of its
// [weft.Code], and the client is told no more than that.
type Authorizer func(*http.Request) (Grant, error)

// A Grant is an [Authorizer]'s answer. The zero Grant refuses.
type Grant struct {
	Access Access
	// Operator is named in the audit records of actions. One who has a tenant gets
	// only the audit page, with that tenant's records. Default: the caller in the
	// request's context.
	Operator weft.Caller
	// AllPages gives an operator who has a tenant the other pages too and, with [Act],
	// their actions. Those show and affect all tenants.
	AllPages bool
	// Challenge makes a refusal a 401 with this WWW-Authenticate header, not a 403.
	// Beside a [weft.Unauthenticated] error, the default is that of the web stack.
	Challenge string
}

// context returns the request's, with the operator as its caller.
func (g Grant) context(r *http.Request) context.Context {
	ctx := r.Context()
	if o := g.Operator; o.User != "" || o.Name != "" || o.Tenant != "" {
		ctx = weft.WithCaller(ctx, o)
	}
	return httpx.WithClient(ctx, r)
}

// Access is how much a [Grant] allows.
type Access int

// The levels of access.
const (
	None Access = iota
	View        // every page, and exports of the audit trail
	Act         // that, and to evict, clear, run, pause, resume, retry and cancel
)

// admit answers a stranger, who learns nothing of the App.
func (c *console) admit(w http.ResponseWriter, r *http.Request) (Grant, bool) {
	grant, err := c.Authorize(r)
	switch {
	case err != nil:
		status := httpx.StatusOf(err)
		if status >= http.StatusInternalServerError {
			c.app.Logger().ErrorContext(r.Context(), "weft: the console's authoriser failed", "error", err)
		}
		if status == http.StatusUnauthorized {
			c.challenge(w, r, grant)
		} else {
			c.refuse(w, r, status)
		}
	case grant.Access == View || grant.Access == Act:
		return grant, true
	case grant.Challenge != "":
		c.challenge(w, r, grant)
	default:
		c.refuse(w, r, http.StatusForbidden)
	}
	return Grant{}, false
}

func (c *console) challenge(w http.ResponseWriter, r *http.Request, g Grant) {
	c.noteWrongPassword(r)
	w.Header().Set("WWW-Authenticate", g.Challenge)
	httpx.Challenge(w.Header(), r)
	c.refuse(w, r, http.StatusUnauthorized)
}
