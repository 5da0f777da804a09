package value

import (
	"encoding"
	"encoding/json"
	"io"
	"iter"
	"reflect"
	"strconv"
	"time"
)

type (
	binaryCodec interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
	contextual interface {
		Done() <-chan struct{}
		Err() error
		Value(any) any
	}
)

// A shape is the [Shape] of a reflect.Type.
type shape struct{ reflect.Type }

// ShapeOf returns the Shape of a type.
func ShapeOf(typ reflect.Type) Shape { return shape{typ} }

func (s shape) Traits() Traits {
	t := Traits{Kind: s.Kind(), Pkg: s.PkgPath(), Name: s.Name(), Context: implements[contextual](s.Type)}
	t.Stream = t.Kind == reflect.Interface && (implements[io.Reader](s.Type) || implements[io.Writer](s.Type))
	t.Marshals = t.Pkg != "" && implements[binaryCodec](reflect.PointerTo(s.Type))
	if t.Pkg != "" || t.Kind == reflect.Struct {
		pointer := reflect.PointerTo(s.Type)
		t.Encodes = implements[json.Marshaler](pointer) || implements[encoding.TextMarshaler](pointer)
		t.Decodes = implements[json.Unmarshaler](pointer) || implements[encoding.TextUnmarshaler](pointer)
	}
	if t.Kind != reflect.Struct {
		return t
	}
	t.Time = definedAs[time.Time](s.Type)
	for i := 0; t.Marshals && i < s.NumField(); i++ {
		t.Marshals = !s.Field(i).Anonymous
	}
	if s.NumField() > 0 && s.Field(0).Type.Name() == "MessageState" {
		_, t.Message = reflect.PointerTo(s.Type).MethodByName("ProtoReflect")
	}
	return t
}

func (s shape) Parts() (parts []Part) {
	switch s.Kind() {
	case reflect.Map:
		return []Part{{Shape: shape{s.Key()}}, {Shape: shape{s.Elem()}}}
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return []Part{{Shape: shape{s.Elem()}}}
	case reflect.Struct:
		for f := range s.Fields() {
			parts = append(parts, Part{f.Name, shape{f.Type}, f.Tag, f.Anonymous})
		}
	}
	return parts
}

func implements[I any](typ reflect.Type) bool { return typ.Implements(reflect.TypeFor[I]()) }

func definedAs[T any](typ reflect.Type) bool {
	other := reflect.TypeFor[T]()
	return typ.Size() == other.Size() && typ.ConvertibleTo(other)
}

// at returns a pointer to the addressable v, whose type is T or is defined as it.
func at[T any](v reflect.Value) *T { return (*T)(v.Addr().UnsafePointer()) }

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

// entries yields a map's entries in two variables, which it reuses.
func entries(v reflect.Value) iter.Seq2[reflect.Value, reflect.Value] {
	return func(yield func(key, elem reflect.Value) bool) {
		key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		for entry := v.MapRange(); entry.Next(); {
			key.SetIterKey(entry)
			elem.SetIterValue(entry)
			if !yield(key, elem) {
				return
			}
		}
	}
}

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
