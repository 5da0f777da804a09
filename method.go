package weft

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// A Func is a method in the form that advice sees. A is a generated struct with
// an exported field for each parameter, whose `weft` tag holds the parameter's
// name. R is the result: struct{} if there is none, a struct if there are several.
type Func[A, R any] func(context.Context, A) (R, error)

// A Return is a call that has returned: the input of keys that may use the result.
type Return[A, R any] struct {
	Args   A
	Result R
}

// A Launcher decides where and when a chain runs. It is outermost, and L is
// what the generated method returns in place of (R, error).
type Launcher[A, R, L any] func(chain Func[A, R]) func(context.Context, A) L

// A Method is a method that is being woven. An aspect adds advice to it, and
// must not use it after returning.
type Method[A, R any] struct {
	weaver *Weaver
	info   Info
	body   Func[A, R]
	layers []layer[A, R]
	source Directive // whose aspect is running
}

type layer[A, R any] struct {
	Step
	advice func(next Func[A, R]) Func[A, R]
}

// App returns the App that the method is woven into.
func (m *Method[A, R]) App() *App { return m.weaver.app }

// Info describes the method.
func (m *Method[A, R]) Info() Info { return m.info }

// Around adds advice that decides whether, how and how often the rest of the
// chain runs. The function is called once, when the chain is built.
func (m *Method[A, R]) Around(stage Stage, advice func(next Func[A, R]) Func[A, R]) {
	m.layers = append(m.layers, layer[A, R]{Step{Name: m.source.Name, Args: m.source.Args, Stage: stage}, advice})
}

// Before adds advice that runs first, and ends the call if it returns an error.
func (m *Method[A, R]) Before(stage Stage, advice func(context.Context, A) error) {
	m.Around(stage, func(next Func[A, R]) Func[A, R] {
		return func(ctx context.Context, args A) (R, error) {
			if err := advice(ctx, args); err != nil {
				var none R
				return none, err
			}
			return next(ctx, args)
		}
	})
}

// AfterReturning adds advice that runs when the rest of the chain has succeeded.
func (m *Method[A, R]) AfterReturning(stage Stage, advice func(context.Context, A, R)) {
	m.Around(stage, func(next Func[A, R]) Func[A, R] {
		return func(ctx context.Context, args A) (R, error) {
			result, err := next(ctx, args)
			if err == nil {
				advice(ctx, args, result)
			}
			return result, err
		}
	})
}

// ErrPanicking is the error that after-failing advice sees when the rest of the
// chain panics. The panic itself goes on untouched.
var ErrPanicking = errors.New("the call panicked")

// AfterFailing adds advice that runs when the rest of the chain has returned an
// error, or is panicking: see [ErrPanicking].
func (m *Method[A, R]) AfterFailing(stage Stage, advice func(context.Context, A, error)) {
	m.Around(stage, func(next Func[A, R]) Func[A, R] {
		return func(ctx context.Context, args A) (result R, err error) {
			err = ErrPanicking
			defer func() {
				if err != nil {
					advice(ctx, args, err)
				}
			}()
			return next(ctx, args)
		}
	})
}

// build adds the advisors' advice and composes the chain. Within a stage,
// advisors run outside directives, and both keep their own order.
func (m *Method[A, R]) build() Func[A, R] {
	layers := append(advisorLayers[A, R](m.App(), m.info), m.layers...)
	slices.SortStableFunc(layers, func(a, b layer[A, R]) int { return cmp.Compare(a.Stage, b.Stage) })
	info := m.info
	for _, l := range layers {
		info.Chain = append(info.Chain, l.Step)
	}
	m.weaver.methods = append(m.weaver.methods, info)

	chain := m.body
	for _, l := range slices.Backward(layers) {
		chain = l.advice(chain)
	}
	return chain
}
