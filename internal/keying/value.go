package keying

import (
	"context"
	"reflect"
	"strconv"
	"unsafe"

	values "github.com/weft/weft/internal/value"
)

// Value returns a part that is the value of an expression.
//
//go:noinline
func Value[In, T any](get func(context.Context, In) T) Part[In] {
	part := Part[In]{typ: reflect.TypeFor[T]()}
	kind := part.typ.Kind()
	if isScalar(kind) {
		part.write = func(buf []byte, ctx context.Context, in In) ([]byte, error) {
			value := get(ctx, in)
			return appendScalar(buf, kind, unsafe.Pointer(&value)), nil
		}
		return part
	}
	part.write = func(buf []byte, ctx context.Context, in In) ([]byte, error) {
		return appendPointee(buf, new(get(ctx, in)))
	}
	if kind == reflect.Slice {
		part.slice = func(ctx context.Context, in In) reflect.Value { return reflect.ValueOf(get(ctx, in)) }
	}
	return part
}

func appendPointee(buf []byte, pointer any) ([]byte, error) {
	k, err := values.KeyOf(reflect.TypeOf(pointer).Elem())
	if err != nil {
		return nil, err
	}
	return k.Append(buf, pointer)
}

// isScalar reports whether appendScalar takes the kind.
func isScalar(kind reflect.Kind) bool {
	switch kind {
	case reflect.Int, reflect.Int32, reflect.Int64, reflect.Uint, reflect.Uint32, reflect.Uint64, reflect.Bool, reflect.String:
		return true
	}
	return false
}

// appendScalar spares the usual kinds, named or not, the allocation that
// reflection needs.
func appendScalar(buf []byte, kind reflect.Kind, value unsafe.Pointer) []byte {
	switch kind {
	case reflect.Int:
		return strconv.AppendInt(buf, int64(*(*int)(value)), 10)
	case reflect.Int32:
		return strconv.AppendInt(buf, int64(*(*int32)(value)), 10)
	case reflect.Int64:
		return strconv.AppendInt(buf, *(*int64)(value), 10)
	case reflect.Uint:
		return strconv.AppendUint(buf, uint64(*(*uint)(value)), 10)
	case reflect.Uint32:
		return strconv.AppendUint(buf, uint64(*(*uint32)(value)), 10)
	case reflect.Uint64:
		return strconv.AppendUint(buf, *(*uint64)(value), 10)
	case reflect.Bool:
		return strconv.AppendBool(buf, *(*bool)(value))
	default:
		return values.AppendText(buf, *(*string)(value))
	}
}
