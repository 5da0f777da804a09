package weft

import (
	"context"
	"reflect"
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
//
// Go compiles this type's methods again for each woven method that has such an aspect.
// One that takes a *[Site] instead is cheaper to build.
type Method[A, R any] Site

// What is marked go:noinline in this package runs once, in weave. Inlined, it
// would be copied, with its closures, into the code of every woven method.

// App returns the App that the method is woven into.
func (m *Method[A, R]) App() *App { return m.draft.weaver.app }

// Info describes the method.
func (m *Method[A, R]) Info() Info { return m.draft.info }

// MethodState returns the one T that all of m's directives share while it is being
// woven. It begins as the zero T. Use a type of your own, as with a context key.
func MethodState[T, A, R any](m *Method[A, R]) *T {
	return m.draft.stateOf(reflect.TypeFor[T]()).(*T)
}

// Around adds advice that decides whether, how and how often the rest of the
// chain runs. The function is called once, when the chain is built.
func (m *Method[A, R]) Around(stage Stage, advice func(next Func[A, R]) Func[A, R]) {
	m.draft.add(stage, advice)
}

// Before adds advice that runs first, and ends the call if it returns an error.
//
//go:noinline
func (m *Method[A, R]) Before(stage Stage, advice func(context.Context, A) error) {
	m.draft.add(stage, func(next Func[A, R]) Func[A, R] {
		return func(ctx context.Context, args A) (none R, _ error) {
			if err := advice(ctx, args); err != nil {
				return none, err
			}
			return next(ctx, args)
		}
	})
}

// AfterReturning adds advice that runs when the rest of the chain has succeeded.
//
//go:noinline
func (m *Method[A, R]) AfterReturning(stage Stage, advice func(context.Context, A, R)) {
	m.draft.add(stage, func(next Func[A, R]) Func[A, R] {
		return func(ctx context.Context, args A) (R, error) {
			result, err := next(ctx, args)
			if err == nil {
				advice(ctx, args, result)
			}
			return result, err
		}
	})
}

// AfterFailing adds advice that runs when the rest of the chain has returned an
// error, or is panicking: see [ErrPanicking].
//
//go:noinline
func (m *Method[A, R]) AfterFailing(stage Stage, advice func(context.Context, A, error)) {
	m.draft.add(stage, func(next Func[A, R]) Func[A, R] {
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

// OnWoven lets an aspect call the method itself, as a scheduler does. Once the whole value is
// woven, use gets the method with all its directives, and its chain without any launcher. If
// use fails, weave returns the error and leaves the value unwoven. Start background work in
// [Site.OnDone], not here.
func (m *Method[A, R]) OnWoven(use func(Info, Func[A, R]) error) { m.draft.onWoven(use) }
