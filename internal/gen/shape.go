package gen

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	rule "github.com/weft/weft/internal/value"
)

// A shape shows a type to the rule that also applies at run time.
type shape struct {
	typ  types.Type
	view *view
}

func (s shape) String() string { return s.view.display(s.typ) }

func (s shape) Traits() rule.Traits {
	t := rule.Traits{Context: types.Implements(s.typ, contextual)}
	if named, ok := types.Unalias(s.typ).(*types.Named); ok && named.Obj().Pkg() != nil {
		t.Pkg, t.Name, t.Marshals = named.Obj().Pkg().Path(), named.Obj().Name(), types.Implements(types.NewPointer(named), binaryCodec)
	}
	pointer := types.NewPointer(s.typ)
	t.Encodes = types.Implements(pointer, jsonWriter) || types.Implements(pointer, textWriter)
	t.Decodes = types.Implements(pointer, jsonReader) || types.Implements(pointer, textReader)
	switch u := s.typ.Underlying().(type) {
	case *types.Basic:
		t.Kind = basicKind(u)
	case *types.Signature:
		t.Kind = reflect.Func
	case *types.Chan:
		t.Kind = reflect.Chan
	case *types.Pointer:
		t.Kind = reflect.Pointer
	case *types.Map:
		t.Kind = reflect.Map
	case *types.Interface:
		t.Kind, t.Stream = reflect.Interface, types.Implements(u, ioReader) || types.Implements(u, ioWriter)
	case *types.Struct:
		t.Kind, t.Marshals = reflect.Struct, t.Marshals && !slices.ContainsFunc(slices.Collect(u.Fields()), (*types.Var).Embedded)
		if u.NumFields() > 0 {
			t.Time = u.Field(0).Id() == "time.wall"
			t.Message = strings.HasSuffix(qualifiedName(u.Field(0).Type()), ".MessageState") &&
				types.NewMethodSet(types.NewPointer(s.typ)).Lookup(nil, "ProtoReflect") != nil
		}
	}
	return t
}

func basicKind(t *types.Basic) reflect.Kind {
	switch info := t.Info(); {
	case t.Kind() == types.Uintptr:
		return reflect.Uintptr
	case t.Kind() == types.UnsafePointer:
		return reflect.UnsafePointer
	case info&types.IsInteger != 0:
		return reflect.Int
	case info&types.IsString != 0:
		return reflect.String
	case info&types.IsComplex != 0:
		return reflect.Complex128
	}
	return reflect.Invalid
}

func (s shape) Parts() (parts []rule.Part) {
	add := func(t types.Type) { parts = append(parts, rule.Part{Shape: shape{t, s.view}}) }
	switch u := s.typ.Underlying().(type) {
	case *types.Struct:
		for i := range u.NumFields() {
			f := u.Field(i)
			parts = append(parts, rule.Part{Field: f.Name(), Shape: shape{f.Type(), s.view}, Tag: reflect.StructTag(u.Tag(i)), Embedded: f.Embedded()})
		}
	case *types.Map:
		add(u.Key())
		add(u.Elem())
	case interface{ Elem() types.Type }:
		add(u.Elem())
	}
	return parts
}

var (
	contextual  = methodSet("Done() <-chan struct{}; Err() error; Value(any) any")
	binaryCodec = methodSet("MarshalBinary() ([]byte, error); UnmarshalBinary([]byte) error")
	jsonWriter  = methodSet("MarshalJSON() ([]byte, error)")
	jsonReader  = methodSet("UnmarshalJSON([]byte) error")
	textWriter  = methodSet("MarshalText() ([]byte, error)")
	textReader  = methodSet("UnmarshalText([]byte) error")
	ioReader    = methodSet("Read([]byte) (int, error)")
	ioWriter    = methodSet("Write([]byte) (int, error)")
)

func methodSet(methods string) *types.Interface {
	t, _ := types.Eval(token.NewFileSet(), nil, token.NoPos, "interface{"+methods+"}") // the text is constant
	return t.Type.(*types.Interface).Complete()
}
