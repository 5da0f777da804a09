package keying

import (
	"reflect"

	"github.com/weft/weft/internal/value"
)

// shapeOf gives one name to the types whose equal values are written alike.
func shapeOf(typ reflect.Type) string {
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	switch zero := reflect.Zero(typ); {
	case zero.CanInt(), zero.CanUint():
		return "int"
	case typ.Kind() == reflect.String:
		return "string"
	default:
		return value.Name(typ)
	}
}
