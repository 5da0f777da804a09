package datasource

import (
	"cmp"
	"context"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/vary"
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

// A MethodRoute lets a method's other aspects call work on the route of its //weft:datasource.
// They get it from [weft.SiteState] and read it after weave. It is nil without that directive.
//
// args points to the method's arguments. If it is nil and the arguments choose the route,
// work runs on the context's route.
type MethodRoute func(ctx context.Context, args any, work func(context.Context)) error

// Aspect is //weft:datasource. The route holds for everything that the method
// calls, and ends with it.
func Aspect[A any](site *weft.Site, o Options[A]) error {
	return advise(site, o.Name, o.NameFromContext, o.NameFromArgs, o.NameFromCall, o.ForCache)
}

func advise(site *weft.Site, fixed string, fromContext func(context.Context) string, fromArgs, fromCall any, forCache bool) error {
	db, err := Of(site.App())
	if err != nil {
		return err
	}
	name, dimension := chooser(site, fromContext, fromArgs, fromCall)
	switch {
	case name != nil:
		site.Around(weft.StageCache-10, func(next weft.UntypedFunc) weft.UntypedFunc {
			return func(ctx context.Context, args, result any) error {
				ctx, err := db.announce(ctx, name(ctx, args, nil), dimension)
				if err != nil {
					return err
				}
				return next(ctx, args, result)
			}
		})
	case db.lookup(fixed) == nil:
		return unknown(fixed)
	default:
		name = func(context.Context, any, any) string { return fixed }
	}
	*weft.SiteState[MethodRoute](site) = func(ctx context.Context, args any, work func(context.Context)) error {
		if args == nil && fixed == "" && fromContext == nil {
			work(ctx)
			return nil
		}
		ctx, r, err := db.enter(ctx, name(ctx, args, nil), forCache)
		if err == nil {
			defer r.end()
			work(ctx)
		}
		return err
	}
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			ctx, r, err := db.enter(ctx, name(ctx, args, nil), forCache)
			if err != nil {
				return err
			}
			defer r.end()
			return next(ctx, args, result)
		}
	})
	return nil
}

// chooser returns nil for a fixed name. The dimension is nil unless the choice
// depends on the caller.
func chooser(site *weft.Site, fromContext func(context.Context) string, fromArgs, fromCall any) (name func(context.Context, any, any) string, d *vary.Dimension) {
	switch name = weft.Untyped[string](fromCall); {
	case name != nil:
		d = &vary.Dimension{}
	case fromContext != nil:
		name = func(ctx context.Context, _, _ any) string { return fromContext(vary.Ignore(ctx)) } // the name itself is reported
		d = &vary.Dimension{Of: func(ctx context.Context) (string, error) { return fromContext(ctx), nil }}
	default:
		return weft.Untyped[string](fromArgs), nil
	}
	// Two values of a type may choose differently. Which one this is shows after weave.
	info := site.Info()
	setName := func(bool) { d.Name = strings.TrimSpace("the datasource of " + info.FullName() + " " + info.Instance()) }
	setName(false)
	site.OnDone(setName)
	return name, d
}

// announce tells the caches that run outside a route which database it will
// choose: the method's own by the partition, and its callers' by the dimension.
func (db *DB) announce(ctx context.Context, name string, dimension *vary.Dimension) (context.Context, error) {
	if dimension != nil {
		vary.On(ctx, *dimension, name)
	}
	outer, _ := weft.Carried[*route](ctx)
	s := cmp.Or(outer.running(db, name).source, db.lookup(name))
	if s == nil {
		return nil, unknown(name)
	}
	return db.partition(ctx, s), nil
}
