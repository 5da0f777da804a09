package scope

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/vary"
)

// Stage is where the scope is worked out: outside the cache, whose entries it
// keeps apart.
const Stage = weft.StageScope

// bodyStage is where the body gets the scope and must use it. That is inside the
// cache and the transaction, so a failure is not stored and is rolled back.
const bodyStage = weft.StageTx + 1000

// ErrUnused is returned in place of the result of a body that ignored its scope.
var ErrUnused = errors.New("the body did not use its scope; " +
	"on every path that succeeds, call a method of the result of scope.From(ctx), or remove the directive")

// Aspect is //weft:scope. The body gets its caller's scope with [From].
func Aspect(site *weft.Site, o Options) error {
	perms := *weft.SiteState[auth.Required](site) // auth's stage is earlier
	if o.Perm != nil {
		perms = auth.Required{o.Perm}
	}
	rule, err := newRule(site.App(), o, perms)
	if err != nil {
		return err
	}
	app, method := site.App(), site.Info().FullName()
	denied := app.Counter(weft.Series{Metric: "scope.denials", Of: method})
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			s, err := rule.Resolve(ctx)
			if err != nil {
				denied.Add(1)
				app.Report(ctx, weft.Event{Name: "scope.refused", Of: method, Err: err})
				return err
			}
			ctx = vary.WithPartition(ctx, partition, s.fingerprint())
			return next(weft.Carry(ctx, &grant{s, weft.CallerFrom(vary.Ignore(ctx)), rule}), args, result)
		}
	})
	unused := fmt.Errorf("scope: %v: %w", site.Info(), ErrUnused)
	site.Around(bodyStage, func(body weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			g, ok := weft.Carried[*grant](ctx)
			if !ok || g.rule != rule {
				return ErrNoScope // advice in between has replaced the context
			}
			run := *g // a retry must use the scope again
			run.scope.used = new(atomic.Bool)
			err := body(context.WithValue(ctx, bodyKey{}, &run), args, result)
			if run.scope.used.Load() {
				return err
			}
			reflect.ValueOf(result).Elem().SetZero()
			return cmp.Or(err, unused)
		}
	})
	return nil
}
