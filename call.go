package weft

import (
	"context"
	"reflect"
)

// A Call is one call of a method, as an advisor's [Advice] sees it. [Arg],
// [Result] and [SetResult] give typed access to its values.
type Call interface {
	// Method describes the method.
	Method() Info
	// Proceed runs the rest of the chain. It may be called again, to retry.
	Proceed(context.Context) error

	arguments() any // a pointer to A
	resultValue() (result any, ok bool)
	setResult(result any) bool
}

// Arg returns the argument for the parameter of the given name, if the method
// has one and it is a T.
func Arg[T any](c Call, name string) (T, bool) {
	arg, ok := argument(c, name).(T)
	return arg, ok
}

func argument(c Call, name string) any {
	if args := reflect.ValueOf(c.arguments()).Elem(); args.Kind() == reflect.Struct {
		for field, value := range args.Fields() {
			if field.Tag.Get("weft") == name && field.IsExported() {
				return value.Interface()
			}
		}
	}
	return nil
}

// Result returns the call's result, if it has succeeded and the result is a T.
func Result[T any](c Call) (T, bool) {
	value, answered := c.resultValue()
	result, ok := value.(T)
	return result, ok && answered
}

// SetResult supplies or replaces the call's result. It reports false, and does
// nothing, if the method's result cannot be a T.
func SetResult[T any](c Call, result T) bool { return c.setResult(result) }

type call[A, R any] struct {
	info     *Info
	next     Func[A, R]
	args     A
	result   R
	answered bool
}

func (c *call[A, R]) Method() Info { return *c.info }

func (c *call[A, R]) Proceed(ctx context.Context) (err error) {
	c.result, err = c.next(ctx, c.args)
	c.answered = err == nil
	return err
}

func (c *call[A, R]) arguments() any { return &c.args }

func (c *call[A, R]) resultValue() (any, bool) { return c.result, c.answered }

func (c *call[A, R]) setResult(value any) bool {
	result, ok := value.(R)
	if ok {
		c.result, c.answered = result, true
	}
	return ok
}
