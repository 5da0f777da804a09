package gen

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	rule "github.com/weft/weft/internal/value"
)

// dataFlags say what an aspect does with a method's parameters and results.
var dataFlags = []string{"stores", "nostore", "keys", "nokey", "json"}

// flagged reports whether a flag is on a blank field, or on an argument that is
// given and not false.
func (a *advice) flagged(flag string) bool {
	return slices.ContainsFunc(a.aspect.flags[flag], func(name string) bool {
		given, ok := a.given(name)
		return name == "" || ok && !strings.EqualFold(strings.Trim(given.Raw, `"{}`), "false")
	})
}

// checkData refuses the parameters and results that weave would refuse.
func (a *advice) checkData() {
	g, pos := a.method.part.file.g, a.directive.Pos
	defaultKey := slices.ContainsFunc(a.aspect.arguments, func(arg *argument) bool {
		_, given := a.given(arg.name)
		return arg.params != nil && !given
	})
	if (defaultKey || a.flagged("keys")) && !a.flagged("nokey") {
		for _, param := range a.method.params {
			if err := a.unfit(param.obj.Type(), rule.InKey); err != nil {
				g.report(pos, faultf("parameter %s of %s cannot be part of the key of %s: %v", param.tag, a.method.bodyName(), a.aspect.name, err).
					fixf(`name what identifies the call, as in key="{req.ID}"`))
			}
		}
	}
	for _, param := range a.method.params {
		if t := param.obj.Type(); a.flagged("json") && !isGeneric(t) {
			if err := rule.CheckJSON(shape{t, a.method.part.file.view}); err != nil {
				g.report(pos, faultf("%s cannot store parameter %s of %s as JSON: %v", a.aspect.name, param.tag, a.method.bodyName(), err).
					fixf("pass an id, or a type whose fields are all exported data"))
			}
		}
	}
	if !a.flagged("stores") || a.flagged("nostore") {
		return
	}
	for _, result := range a.method.results {
		if err := a.unfit(result.obj.Type(), rule.Stored); err != nil {
			fix := "use a type made of data, or give it MarshalBinary and UnmarshalBinary"
			if names := a.aspect.flags["nostore"]; len(names) > 0 {
				fix += ", or set " + names[0] + "=true"
			}
			g.report(pos, faultf("%s cannot store the result %s of %s: %v", a.aspect.name, a.method.part.file.view.display(result.obj.Type()), a.method.bodyName(), err).
				fixf("%s", fix))
		}
	}
}

// unfit says why t is not fit for a use. A type parameter is known only to weave.
func (a *advice) unfit(t types.Type, use rule.Use) error {
	if isGeneric(t) {
		return nil
	}
	return rule.Check(shape{t, a.method.part.file.view}, use)
}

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
