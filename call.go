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

	state() *call
}

// Arg returns the argument for the parameter of the given name, if the method
// has one and it is a T.
func Arg[T any](c Call, name string) (T, bool) {
	arg, ok := argument(c, name).(T)
	return arg, ok
}

func argument(c Call, name string) any {
	if args := reflect.ValueOf(c.state().args).Elem(); args.Kind() == reflect.Struct {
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
	result, ok := reflect.TypeAssert[T](reflect.ValueOf(c.state().result).Elem())
	return result, ok && c.state().answered
}

// SetResult supplies or replaces the call's result. It reports false, and does
// nothing, if the method's result cannot be a T.
func SetResult[T any](c Call, result T) bool { return c.state().setResult(result) }

type call struct {
	info         *Info
	args, result any // pointers
	next         UntypedFunc
	answered     bool
}

func (c *call) state() *call { return c }

func (c *call) Method() Info { return *c.info }

func (c *call) Proceed(ctx context.Context) error {
	err := c.next(ctx, c.args, c.result)
	c.answered = err == nil
	return err
}

func (c *call) setResult(value any) bool {
	result := reflect.ValueOf(c.result).Elem()
	if value == nil || !reflect.TypeOf(value).AssignableTo(result.Type()) {
		return false
	}
	result.Set(reflect.ValueOf(value))
	c.answered = true
	return true
}
