package scope

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/vary"
)

// ErrNoScope is returned by [From] outside the body of a scoped method.
var ErrNoScope = errors.New("scope: this code has no scope of its own; " +
	"give its method a //weft:scope directive, pass it the Scope as an argument or, in a test, use scope.Supply")

var errOtherCaller = errors.New("scope: the caller has changed since the scope was worked out; " +
	"call a scoped method with the new context")

// A grant is a scope, and the caller and rule that it is for.
type grant struct {
	scope  Scope
	caller weft.Caller
	rule   *Rule // nil if a test has supplied the scope
}

// bodyKey holds the *grant of the running body. It is an ordinary context value,
// so detached work does not have it.
type bodyKey struct{}

// From returns the scope of the method whose body is running. Plain functions
// that the body calls get it too. Other woven methods, work detached with
// [weft.Detach] and a context with another caller get an error.
func From(ctx context.Context) (Scope, error) {
	g, _ := ctx.Value(bodyKey{}).(*grant)
	switch {
	case g == nil:
		return Scope{}, ErrNoScope
	case g.rule != nil && !sameRights(g.caller, weft.CallerFrom(vary.Ignore(ctx))):
		return Scope{}, errOtherCaller
	default:
		return g.scope, nil
	}
}

func sameRights(a, b weft.Caller) bool {
	return a.User == b.User && a.Tenant == b.Tenant && a.System == b.System &&
		slices.Equal(a.Roles, b.Roles) && slices.Equal(a.Perms, b.Perms)
}

// hide returns a context in which [From] finds no scope.
func hide(ctx context.Context) context.Context {
	if g, _ := ctx.Value(bodyKey{}).(*grant); g == nil {
		return ctx
	}
	return context.WithValue(ctx, bodyKey{}, (*grant)(nil))
}
