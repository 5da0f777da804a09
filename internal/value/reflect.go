package value

import (
	"reflect"
	"strconv"
	"time"
)

// fieldOf returns field i of the addressable struct v, readable and settable even
// if it is unexported.
func fieldOf(v reflect.Value, i int) reflect.Value {
	field := v.Field(i)
	if field.CanSet() {
		return field
	}
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// addressable returns a shallow copy of v that is addressable.
func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// isTime reports whether typ is time.Time or is defined as it.
func isTime(typ reflect.Type) bool {
	timeType := reflect.TypeFor[time.Time]()
	return typ == timeType || typ.Size() == timeType.Size() && typ.Kind() == reflect.Struct && typ.ConvertibleTo(timeType)
}

// timeOf returns a pointer to the addressable v, whose type satisfies [isTime].
func timeOf(v reflect.Value) *time.Time { return (*time.Time)(v.Addr().UnsafePointer()) }

// Name returns the name of typ with whole import paths, so that two packages of
// one name are told apart.
func Name(typ reflect.Type) string {
	if typ.PkgPath() != "" {
		return typ.PkgPath() + "." + typ.Name()
	}
	switch typ.Kind() {
	case reflect.Pointer:
		return "*" + Name(typ.Elem())
	case reflect.Slice:
		return "[]" + Name(typ.Elem())
	case reflect.Array:
		return "[" + strconv.Itoa(typ.Len()) + "]" + Name(typ.Elem())
	case reflect.Map:
		return "map[" + Name(typ.Key()) + "]" + Name(typ.Elem())
	default:
		return typ.String()
	}
}
