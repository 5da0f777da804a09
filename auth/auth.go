// Package auth checks a caller's permissions and roles.
//
//	//weft:auth perm=user:edit
//	func (u *Users) doRename(ctx context.Context, id int64, name string) error { … }
//
// It does no login: the application puts the caller in the context with
// [weft.WithCaller]. The system caller passes every check. A check inside a
// cached method keeps that method's result from callers who would fare otherwise.
package auth

import (
	"context"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/access"
)

// AllPerms stands for every permission when a caller holds it. It is no
// role, and there is no other wildcard.
const AllPerms = access.AllPerms

// The refusals. Neither says what was asked for.
var (
	ErrUnauthenticated       = access.ErrUnauthenticated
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

func require(ctx context.Context, perms, roles []string) error {
	c := weft.CallerFrom(weft.Unshared(ctx))
	if weft.SharerFrom(ctx) != nil {
		weft.DependsOn(ctx, grantsDimension(), grants(&c))
	}
	return check(&c, perms, roles)
}

// check takes a nil list as not asked for.
func check(c *weft.Caller, perms, roles []string) error {
	switch {
	case c.System:
		return nil
	case c.User == "":
		return ErrUnauthenticated
	case perms != nil && !access.HoldsPerm(c.Perms, perms), roles != nil && !access.HoldsAny(c.Roles, roles):
		return ErrForbidden
	default:
		return nil
	}
}
