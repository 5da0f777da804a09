package scope

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/access"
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
func Aspect[A, R any](m *weft.Method[A, R], o Options) error {
	perms := *weft.MethodState[access.Required](m) // auth's stage is earlier
	if o.Perm != nil {
		perms = [][]string{o.Perm}
	}
	rule, err := newRule(m.App(), o, perms)
	if err != nil {
		return err
	}
	denied := m.App().Counter(weft.Series{Metric: "scope.denials", Of: m.Info().FullName()})
	m.Around(Stage, func(next weft.Func[A, R]) weft.Func[A, R] {
		return func(ctx context.Context, args A) (none R, _ error) {
			s, err := rule.Resolve(ctx)
			if err != nil {
				denied.Add(1)
				return none, err
			}
			ctx = weft.WithPartition(ctx, partition, s.fingerprint())
			return next(weft.Carry(ctx, &grant{s, weft.CallerFrom(weft.Unshared(ctx)), rule}), args)
		}
	})
	unused := fmt.Errorf("scope: %v: %w", m.Info(), ErrUnused)
	m.Around(bodyStage, func(body weft.Func[A, R]) weft.Func[A, R] {
		return func(ctx context.Context, args A) (none R, _ error) {
			g, ok := weft.Carried[*grant](ctx)
			if !ok || g.rule != rule {
				return none, ErrNoScope // advice in between has replaced the context
			}
			run := *g // a retry must use the scope again
			run.scope.used = new(atomic.Bool)
			result, err := body(context.WithValue(ctx, bodyKey{}, &run), args)
			switch {
			case run.scope.used.Load():
				return result, err
			case err != nil:
				return none, err
			default:
				return none, unused
			}
		}
	})
	return nil
}
