package key

import (
	"context"
	"reflect"
	"strconv"
	"unsafe"
)

// Value returns a part that is the value of an expression. It may be of any type
// that is made of data: pointers are followed, and unexported fields count.
func Value[In, T any](get func(context.Context, In) T) Part[In] {
	typ := reflect.TypeFor[T]()
	part := Part[In]{typ: typ, err: check(typ, map[reflect.Type]bool{}), write: writerOf(typ, get)}
	if typ.Kind() == reflect.Slice {
		part.slice = func(ctx context.Context, in In) reflect.Value { return reflect.ValueOf(get(ctx, in)) }
	}
	return part
}

// writerOf spares the usual kinds, named or not, the allocation that reflection needs.
func writerOf[In, T any](typ reflect.Type, get func(context.Context, In) T) writer[In] {
	switch typ.Kind() {
	case reflect.Int:
		return signed[int](get)
	case reflect.Int32:
		return signed[int32](get)
	case reflect.Int64:
		return signed[int64](get)
	case reflect.Uint:
		return unsigned[uint](get)
	case reflect.Uint32:
		return unsigned[uint32](get)
	case reflect.Uint64:
		return unsigned[uint64](get)
	case reflect.Bool:
		return func(buf []byte, ctx context.Context, in In) ([]byte, error) {
			return strconv.AppendBool(buf, underlying[bool](get(ctx, in))), nil
		}
	case reflect.String:
		return func(buf []byte, ctx context.Context, in In) ([]byte, error) {
			return appendEscaped(buf, underlying[string](get(ctx, in))), nil
		}
	default:
		return func(buf []byte, ctx context.Context, in In) ([]byte, error) {
			value := get(ctx, in)
			return appendValue(buf, reflect.ValueOf(&value).Elem(), 0)
		}
	}
}

func signed[U int | int32 | int64, In, T any](get func(context.Context, In) T) writer[In] {
	return func(buf []byte, ctx context.Context, in In) ([]byte, error) {
		return strconv.AppendInt(buf, int64(underlying[U](get(ctx, in))), 10), nil
	}
}

func unsigned[U uint | uint32 | uint64, In, T any](get func(context.Context, In) T) writer[In] {
	return func(buf []byte, ctx context.Context, in In) ([]byte, error) {
		return strconv.AppendUint(buf, uint64(underlying[U](get(ctx, in))), 10), nil
	}
}

// underlying converts v to U, which the caller knows to be its underlying type.
func underlying[U, T any](v T) U { return *(*U)(unsafe.Pointer(&v)) }
