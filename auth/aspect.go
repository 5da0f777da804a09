package auth

import (
	"context"
	"errors"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/access"
)

// Stage is outside the cache, so a hit has passed the check.
const Stage = weft.StageAuth

// Options are the arguments of //weft:auth. With both, the caller needs both;
// with neither, only to be logged in. To ask for several permissions at once,
// repeat the directive.
type Options struct {
	_ struct{} `weft:",repeatable"`
	// Perm lists permissions, of which the caller needs any one.
	Perm []string
	// Role lists roles, of which the caller needs any one.
	Role []string
}

// Aspect is //weft:auth. It refuses a call with [ErrUnauthenticated] or
// [ErrForbidden].
func Aspect[A, R any](m *weft.Method[A, R], o Options) error {
	perms, permErr := names("perm", o.Perm)
	roles, roleErr := names("role", o.Role)
	if err := errors.Join(permErr, roleErr); err != nil {
		return err
	}
	if required := weft.MethodState[access.Required](m); perms != nil {
		*required = append(*required, perms)
	}
	dimension := verdictDimension(perms, roles)
	denied := m.App().Counter(weft.Series{Metric: "auth.denials", Of: m.Info().FullName()})
	m.Before(Stage, func(ctx context.Context, _ A) error {
		c := weft.CallerFrom(weft.Unshared(ctx))
		err := check(&c, perms, roles)
		if err != nil {
			denied.Add(1)
		}
		if weft.SharerFrom(ctx) != nil {
			weft.DependsOn(ctx, dimension, verdict(err))
		}
		return err
	})
	return nil
}

// names returns nil only if the argument was left out.
func names(argument string, list []string) ([]string, error) {
	if list == nil {
		return nil, nil
	}
	return access.Names(argument, list)
}
