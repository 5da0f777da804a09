package datasource

import (
	"cmp"
	"context"

	"github.com/weft/weft"
)

// Stage is where the route is chosen: just outside the transaction.
const Stage = weft.StageDatasource

// Options are the arguments of //weft:datasource. The generator puts name= in
// the first field that can hold it, which tells the cache what the choice of
// database depends on.
type Options[A any] struct {
	// Name is a fixed source, which must exist at weave.
	Name string `weft:"name,required"`
	// NameFromContext chooses a source by the caller, such as by the tenant.
	NameFromContext func(context.Context) string `weft:"name"`
	// NameFromArgs chooses a source by the arguments.
	NameFromArgs func(A) string `weft:"name"`
	// NameFromCall chooses a source by both.
	NameFromCall func(context.Context, A) string `weft:"name"`
	// ForCache lets a replica serve results that will be cached, which may then be
	// older than their last eviction. By default the primary serves those.
	ForCache bool
}

// Aspect is //weft:datasource. The route holds for everything that the method
// calls, and ends with it.
func Aspect[A, R any](m *weft.Method[A, R], o Options[A]) error {
	db, err := Of(m.App())
	if err != nil {
		return err
	}
	name, dependsOn := o.chooser("the datasource of " + m.Info().FullName())
	switch {
	case name != nil:
		m.Around(weft.StageCache-10, func(next weft.Func[A, R]) weft.Func[A, R] {
			return func(ctx context.Context, args A) (none R, _ error) {
				ctx, err := db.announce(ctx, name(ctx, args), dependsOn)
				if err != nil {
					return none, err
				}
				return next(ctx, args)
			}
		})
	case db.lookup(o.Name) == nil:
		return unknown(o.Name)
	default:
		name = func(context.Context, A) string { return o.Name }
	}
	m.Around(Stage, func(next weft.Func[A, R]) weft.Func[A, R] {
		return func(ctx context.Context, args A) (none R, _ error) {
			ctx, r, err := db.enter(ctx, name(ctx, args), o.ForCache)
			if err != nil {
				return none, err
			}
			defer r.end()
			return next(ctx, args)
		}
	})
	return nil
}

// chooser returns nil for a fixed name. The dimension is nil unless the choice
// depends on the caller.
func (o Options[A]) chooser(dimension string) (func(context.Context, A) string, *weft.Dimension) {
	switch {
	case o.NameFromContext != nil:
		return func(ctx context.Context, _ A) string { return o.NameFromContext(weft.Unshared(ctx)) },
			&weft.Dimension{Name: dimension, Of: func(ctx context.Context) (string, error) { return o.NameFromContext(ctx), nil }}
	case o.NameFromArgs != nil:
		return func(_ context.Context, args A) string { return o.NameFromArgs(args) }, nil
	case o.NameFromCall != nil:
		return o.NameFromCall, &weft.Dimension{Name: dimension}
	default:
		return nil, nil
	}
}

// announce tells the caches that run outside a route which database it will
// choose: the method's own by the partition, and its callers' by the dimension.
func (db *DB) announce(ctx context.Context, name string, dimension *weft.Dimension) (context.Context, error) {
	if dimension != nil {
		weft.DependsOn(ctx, *dimension, name)
	}
	outer, _ := weft.Carried[*route](ctx)
	s := cmp.Or(outer.running(db, name).source, db.lookup(name))
	if s == nil {
		return nil, unknown(name)
	}
	return db.partition(ctx, s), nil
}
