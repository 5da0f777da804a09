package weftgen

import (
	"context"
	"fmt"
	"reflect"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/wiring"
)

// A Chain holds one method's body inside its advice. F is a [weft.Func], or the
// function that a [weft.Launcher] returns.
type Chain[F any] struct {
	seal wiring.Seal
	fn   F
}

// Bind builds the chain of the weaver's method, which takes effect at [Weaver.Finish].
func (c *Chain[F]) Bind(w *Weaver) { w.bind(&c.seal, &c.fn) }

// Func returns the function to call.
func (c *Chain[F]) Func(method string) F {
	if c.seal.Intact() {
		return c.fn
	}
	return notWoven(method, (*F)(nil)).(F)
}

// notWoven returns a function of the type that fn points to, which fails.
//
//go:noinline
func notWoven(method string, fn any) any {
	typ, err := reflect.TypeOf(fn).Elem(), fmt.Errorf("weft: %s: %w", method, weft.ErrNotWoven)
	if typ.NumOut() == 1 { // a launched method has no error to return
		panic(err)
	}
	return reflect.MakeFunc(typ, func([]reflect.Value) []reflect.Value {
		return []reflect.Value{reflect.Zero(typ.Out(0)), reflect.ValueOf(&err).Elem()}
	}).Interface()
}

// Wrap joins advice that knows no types to a chain with these types.
//
//go:noinline
func Wrap[A, R any](l *wiring.Layer, inner any) any {
	next := inner.(weft.Func[A, R])
	l.Next = func(ctx context.Context, args, result any) (err error) {
		*result.(*R), err = next(ctx, *args.(*A))
		return err
	}
	return weft.Func[A, R](func(ctx context.Context, args A) (_ R, err error) {
		if l.Call != nil {
			result := new(R)
			err = l.Call(ctx, new(args), result)
			return *result, err
		}
		span := wiring.Span{Layer: l, Ctx: ctx}
		span.Begin()
		err = weft.ErrPanicking
		defer span.End(&err)
		result, err := next(span.Ctx, args)
		if err != nil && l.Meter != nil {
			span.Args = args
		}
		return result, err
	})
}
