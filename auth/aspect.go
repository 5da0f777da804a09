package auth

import (
	"context"
	"errors"

	"github.com/weft/weft"
	"github.com/weft/weft/vary"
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
func Aspect[A, R any](site *weft.Site, o Options) error {
	var next weft.Func[A, R]
	guard, err := newGuard(site, o)
	site.Intercept(Stage, func(ctx context.Context, args A) (none R, _ error) {
		if err := guard(ctx); err != nil {
			return none, err
		}
		return next(ctx, args)
	}, &next)
	return err
}

func newGuard(site *weft.Site, o Options) (func(context.Context) error, error) {
	perms, permErr := names("perm", o.Perm)
	roles, roleErr := names("role", o.Role)
	if err := errors.Join(permErr, roleErr); err != nil {
		return nil, err
	}
	if required := weft.SiteState[Required](site); perms != nil {
		*required = append(*required, perms)
	}
	dimension := verdictDimension(perms, roles)
	app, method := site.App(), site.Info().FullName()
	denied := app.Counter(weft.Series{Metric: "auth.denials", Of: method})
	return func(ctx context.Context) error {
		c := weft.CallerFrom(vary.Ignore(ctx))
		err := check(&c, perms, roles)
		if err != nil {
			denied.Add(1)
			app.Report(ctx, weft.Event{Name: "auth.refused", Of: method, Err: err})
		}
		vary.On(ctx, dimension, verdict(err))
		return err
	}, nil
}

// names parses an argument's list. It returns nil only if the argument was left out.
func names(argument string, list []string) (AnyOf, error) {
	if list == nil {
		return nil, nil
	}
	return ParseAnyOf(argument, list)
}
