package lock

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/weft/weft"
)

// Stage is where a lock is taken: outside the transaction.
const Stage = weft.StageLock

// Options are the arguments of //weft:lock. See [Config] for their meanings.
type Options[A any] struct {
	// Name defaults to the App's and the method's full name, as
	// "shop:example.com/shop/orders.Orders.Settle".
	Name string
	// NameFromCall is a name= that depends on the call.
	NameFromCall func(context.Context, A) string `weft:"name"`
	AtLeast      *time.Duration
	AtMost       *time.Duration
	// Wait is for direct calls. A scheduled run that finds the lock busy is skipped.
	Wait time.Duration
}

// Locked is the [weft.MethodState] that says whether a method has //weft:lock.
type Locked bool

// Aspect is //weft:lock.
func Aspect[A any](site *weft.Site, o Options[A]) error {
	var nameOf func(context.Context, any) string // typed, since weft.Untyped costs 5% of a lock on Redis
	if fromCall := o.NameFromCall; fromCall != nil {
		nameOf = func(ctx context.Context, args any) string { return fromCall(ctx, *args.(*A)) }
	}
	return advise(site, o.Name, nameOf, o.AtLeast, o.AtMost, o.Wait)
}

func advise(site *weft.Site, name string, nameOf func(context.Context, any) string, atLeast, atMost *time.Duration, wait time.Duration) error {
	l, err := lockerOf(site.App())
	if err != nil {
		return err
	}
	info := site.Info()
	config := l.withDefaults(Config{Name: cmp.Or(name, defaultName(site.App(), info)), Wait: wait})
	config.AtLeast, config.AtMost = *cmp.Or(atLeast, &config.AtLeast), *cmp.Or(atMost, &config.AtMost)
	if err := config.validate(); err != nil {
		return err
	}
	*weft.SiteState[Locked](site) = true
	method := info.FullName()
	series := method
	if nameOf == nil {
		series = config.Name
		site.OnDone(func(woven bool) {
			if woven {
				l.declared.Store(Declaration{config.Name, method, info.InstanceName()}, nil)
			}
		})
	}
	counts := attemptsOf(site.App(), series)
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			c := config
			if nameOf != nil {
				c.Name = nameOf(ctx, args)
				if err := checkName(c.Name); err != nil {
					return fmt.Errorf("lock: %v: %w", info, err)
				}
			}
			skips := ctx.Value(skipKey{}) == method
			if skips {
				c.Wait, ctx = 0, SkipIfBusy(ctx, "") // the body's own calls wait as usual
			}
			began := false
			busy, err := l.do(ctx, c, counts, func(ctx context.Context) error { began = true; return next(ctx, args, result) })
			if busy && skips {
				return &SkippedError{c.Name}
			} else if !began && skips {
				return &NotRunError{err}
			}
			return err
		}
	})
	return nil
}

// defaultName is stored, so nodes of two releases exclude each other only while it stays as it is.
func defaultName(app *weft.App, info weft.Info) string { return app.Name() + ":" + info.OwnName() }
