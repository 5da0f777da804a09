package console

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"

	"github.com/weft/weft"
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
	Challenge string
}

// context returns the request's, with the operator as its caller.
func (g Grant) context(r *http.Request) context.Context {
	ctx := r.Context()
	if o := g.Operator; o.User != "" || o.Name != "" || o.Tenant != "" {
		ctx = weft.WithCaller(ctx, o)
	}
	caller := weft.CallerFrom(ctx)
	if peer, err := netip.ParseAddrPort(r.RemoteAddr); err == nil && !caller.Addr.IsValid() {
		caller.Addr = peer.Addr().Unmap()
	}
	if caller.Request == nil {
		caller.Request = &weft.Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, UserAgent: r.UserAgent()}
	}
	return weft.WithCaller(ctx, caller)
}

// Access is how much a [Grant] allows.
type Access int

// The levels of access.
const (
	None Access = iota
	View        // every page, and exports of the audit trail
	Act         // that, and to evict, clear, run, pause and resume
)

// An Account is an operator's login for [BasicAuth].
type Account struct {
	Name, Password string
	// ViewOnly gives [View] in place of [Act].
	ViewOnly bool
}

// BasicAuth returns an Authorizer that asks for HTTP Basic credentials, and
// compares them in constant time. They travel in the clear, so serve it over TLS.
func BasicAuth(accounts ...Account) (Authorizer, error) {
	if len(accounts) == 0 {
		return nil, errors.New("console: BasicAuth has no accounts; give at least one")
	}
	type login struct {
		digest [sha256.Size]byte
		grant  Grant
	}
	digest := func(name, password string) [sha256.Size]byte { return sha256.Sum256([]byte(name + ":" + password)) }
	var logins []login
	taken := map[string]bool{}
	for _, a := range accounts {
		switch {
		case a.Name == "" || strings.Contains(a.Name, ":"):
			return nil, fmt.Errorf("console: %q cannot name an account; give a name without a colon", a.Name)
		case strings.TrimSpace(a.Password) == "":
			return nil, fmt.Errorf("console: account %q has no password; give it a long, random one", a.Name)
		case taken[a.Name]:
			return nil, fmt.Errorf("console: two accounts are named %q; give each its own name", a.Name)
		}
		taken[a.Name] = true
		grant := Grant{Access: Act, Operator: weft.Caller{User: a.Name, Name: a.Name}}
		if a.ViewOnly {
			grant.Access = View
		}
		logins = append(logins, login{digest(a.Name, a.Password), grant})
	}
	return func(r *http.Request) (Grant, error) {
		name, password, _ := r.BasicAuth()
		given := digest(name, password)
		grant := Grant{Challenge: `Basic realm="weft console", charset="UTF-8"`}
		for _, l := range logins {
			if subtle.ConstantTimeCompare(given[:], l.digest[:]) == 1 {
				grant = l.grant
			}
		}
		return grant, nil
	}, nil
}
