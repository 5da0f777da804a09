// Package auth checks a caller's permissions and roles.
//
//	//weft:auth perm=user:edit
//	func (u *Users) doRename(ctx context.Context, id int64, name string) error { … }
//
// It does no login: the application puts the caller in the context with
// [weft.WithCaller]. The system caller passes every check. A check inside a
// cached method keeps that method's result from callers for whom the check would end differently.
package auth

import (
	"context"

	"github.com/weft/weft"
	"github.com/weft/weft/vary"
)

// AllPerms stands for every permission when a caller holds it. It is no
// role, and there is no other wildcard.
const AllPerms = "*:*:*"

// The refusals. Neither says what was asked for.
var (
	ErrUnauthenticated error = &weft.Error{Code: weft.Unauthenticated, Message: "you are not logged in"}
	ErrForbidden       error = &weft.Error{Code: weft.Forbidden, Message: "you may not do this"}
)

// RequireLogin returns nil if somebody is logged in.
func RequireLogin(ctx context.Context) error { return require(ctx, nil, nil) }

// RequirePerm returns nil if the caller has any of the permissions. If none is
// given, only the system passes.
func RequirePerm(ctx context.Context, anyOf ...string) error {
	return require(ctx, given(anyOf), nil)
}

// RequireRole returns nil if the caller has any of the roles. If none is given,
// only the system passes.
func RequireRole(ctx context.Context, anyOf ...string) error {
	return require(ctx, nil, given(anyOf))
}

// given keeps an empty list from meaning "nothing is asked for".
func given(names []string) []string {
	if names == nil {
		return []string{}
	}
	return names
}

func require(ctx context.Context, perms, roles AnyOf) error {
	c := weft.CallerFrom(vary.Ignore(ctx))
	if vary.Watched(ctx) {
		vary.On(ctx, grantsDimension(), grants(&c))
	}
	return check(&c, perms, roles)
}

// check returns the refusal for c, or nil. A nil list asks for nothing.
func check(c *weft.Caller, perms, roles AnyOf) error {
	switch {
	case c.System:
		return nil
	case c.User == "":
		return ErrUnauthenticated
	case perms != nil && !perms.GrantedBy(c.Perms), roles != nil && !roles.in(c.Roles):
		return ErrForbidden
	default:
		return nil
	}
}
