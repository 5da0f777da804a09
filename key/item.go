package key

import (
	"reflect"
	"strings"
)

// An Item is the value of one of a template's expressions. Integers and strings are
// held in place, which spares them an allocation.
type Item struct {
	number  uint64
	text    string
	pointer *any // so that an Item has four words, which Go keeps in registers
}

// Int returns the item for a signed integer.
func Int[T ~int | ~int8 | ~int16 | ~int32 | ~int64](n T) Item { return Item{number: uint64(n)} }

// Uint returns the item for an unsigned integer.
func Uint[T ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](n T) Item {
	return Item{number: uint64(n)}
}

// String returns the item for a string.
func String[T ~string](s T) Item { return Item{text: string(s)} }

// Ref returns the item for the value of any type that the pointer refers to.
func Ref(pointer any) Item { return Item{pointer: &pointer} }

func itemOf(v reflect.Value) Item {
	switch {
	case v.CanInt():
		return Int(v.Int())
	case v.Kind() == reflect.String:
		return String(v.String())
	default:
		return Ref(v.Addr().Interface())
	}
}

func (item Item) isBlank(kind reflect.Kind) bool {
	if item.pointer == nil {
		return kind == reflect.String && strings.TrimSpace(item.text) == ""
	}
	v := reflect.ValueOf(*item.pointer)
	for depth := 0; depth < 8 && (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface); depth++ {
		v = v.Elem()
	}
	switch v.Kind() {
	case reflect.Invalid:
		return true
	case reflect.String:
		return strings.TrimSpace(v.String()) == ""
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Array, reflect.Struct: // as a UUID, or a sql.NullString
		return v.IsZero()
	}
	return false
}
