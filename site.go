package weft

import (
	"context"
	"reflect"

	"github.com/weft/weft/internal/wiring"
)

// A Site is a [Method] without its types: convert one with (*weft.Site)(m). An aspect may
// take a Site in place of a Method. Its first two type parameters, if any, get A and R.
type Site struct{ draft *draft }

// App returns the App that the method is woven into.
func (s *Site) App() *App { return s.draft.weaver.app }

// Info describes the method.
func (s *Site) Info() Info { return s.draft.info }

// Directive returns the directive whose aspect is running.
func (s *Site) Directive() Directive { return s.draft.running }

// Types returns the method's A and R.
func (s *Site) Types() (args, result reflect.Type) {
	body := s.draft.chain.Type()
	return body.In(1), body.Out(0)
}

// An UntypedFunc is a [Func] for any method. args is an *A, and result is an *R that
// it sets.
type UntypedFunc func(ctx context.Context, args, result any) error

// Around is [Method.Around] without types. Calls then allocate their arguments and
// their result, once for all such advice that is adjacent in the chain. Nil advice
// costs nothing, and only lists the directive in the chain.
func (s *Site) Around(stage Stage, advice func(next UntypedFunc) UntypedFunc) {
	s.draft.add(stage, advice)
}

// Intercept is [Method.Around] with less generic code. advice is a [Func] with the
// method's types. next points to such a Func, or to an [UntypedFunc] if only a rare path
// needs it, and is set to the rest of the chain.
func (s *Site) Intercept(stage Stage, advice, next any) {
	s.draft.add(stage, interceptor{advice, next})
}

// Untype converts a [Func] with the method's types, such as the chain that a launcher gets.
func (s *Site) Untype(fn any) UntypedFunc {
	var l wiring.Layer
	s.draft.wrap(&l, fn)
	return l.Next
}

// OnDone adds a function that weave calls when it ends, with whether the whole value is woven.
// A weave that fails must change nothing. So an aspect that registers the method anywhere
// either does that in done, or undoes it there.
func (s *Site) OnDone(done func(woven bool)) {
	w := s.draft.weaver
	w.done = append(w.done, done)
}

// SiteState is [MethodState] for a Site.
func SiteState[T any](s *Site) *T { return s.draft.stateOf(reflect.TypeFor[T]()).(*T) }

// Secrets is the [SiteState] of aspects that show a method's arguments. Read it after weave.
type Secrets struct {
	// Names are those of parameters, fields and keys that must be left out, as by the omit of //weft:audit.
	Names []string
}

// Untyped converts an option that is a function, so that an [UntypedFunc] can call it. The
// option has the type func(context.Context, A, R) T. It may leave out any of the parameters,
// and may take an error in place of R. Untyped returns nil for a nil function.
func Untyped[T any](option any) func(ctx context.Context, args, result any) T {
	fn := reflect.ValueOf(option)
	if !fn.IsValid() || fn.IsNil() {
		return nil
	}
	return func(ctx context.Context, args, result any) T {
		in := make([]reflect.Value, 0, 3)
		for _, pointer := range [...]any{&ctx, args, result} {
			if v := reflect.ValueOf(pointer); v.IsValid() && len(in) < fn.Type().NumIn() && v.Type().Elem() == fn.Type().In(len(in)) {
				in = append(in, v.Elem())
			}
		}
		value, _ := reflect.TypeAssert[T](fn.Call(in)[0])
		return value
	}
}
