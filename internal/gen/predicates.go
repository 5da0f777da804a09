package gen

import (
	"go/token"
	"go/types"
	"slices"
)

// qualifiedName returns "time.Duration", with the full import path, for a
// named type, and "" for any other.
func qualifiedName(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path() + "." + named.Obj().Name()
	}
	return ""
}

// typeArgs returns the type arguments of t if it is an instance of the generic
// type with this qualified name.
func typeArgs(t types.Type, name string) *types.TypeList {
	if qualifiedName(t) != name {
		return nil
	}
	return types.Unalias(t).(*types.Named).TypeArgs()
}

func isContext(t types.Type) bool  { return qualifiedName(t) == "context.Context" }
func isDuration(t types.Type) bool { return qualifiedName(t) == "time.Duration" }
func isError(t types.Type) bool    { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// isBasic reports whether t's underlying type is a basic one of the given sort.
func isBasic(t types.Type, sort types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&sort != 0
}

// isGeneric reports whether t is built from a type parameter.
func isGeneric(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return true
	case *types.Map:
		return isGeneric(t.Key()) || isGeneric(t.Elem())
	case interface{ Elem() types.Type }:
		return isGeneric(t.Elem())
	case *types.Named:
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), isGeneric)
	case *types.Signature:
		return isGeneric(t.Params()) || isGeneric(t.Results())
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(t.Variables()), func(v *types.Var) bool { return isGeneric(v.Type()) })
	}
	return false
}

// keyInput returns In if t is key.Template[In], and otherwise nil.
func keyInput(t types.Type) types.Type {
	if args := typeArgs(t, keyPath+".Template"); args != nil {
		return args.At(0)
	}
	return nil
}

func isKeyForm(t types.Type) bool {
	pointer, ok := types.Unalias(t).(*types.Pointer)
	return ok && qualifiedName(pointer.Elem()) == keyPath+".Form"
}

// printsAddress reports whether fmt.Sprint shows where a value of type t, or a
// part of it, is rather than what it is.
func printsAddress(t types.Type) bool {
	// Sprint follows a pointer to a composite, but only the outermost.
	if p, ok := t.Underlying().(*types.Pointer); ok && !printsItself(t) {
		switch p.Elem().Underlying().(type) {
		case *types.Struct, *types.Array, *types.Slice, *types.Map:
			t = p.Elem()
		}
	}
	type part struct {
		types.Type
		exported bool // fmt calls no method of what is in an unexported field
	}
	seen := map[part]bool{}
	var holds func(part) bool
	holds = func(p part) bool {
		if seen[p] || p.exported && printsItself(p.Type) {
			return false
		}
		seen[p] = true
		switch t := p.Underlying().(type) {
		case *types.Pointer, *types.Signature, *types.Chan:
			return true
		case *types.Map:
			return holds(part{t.Key(), p.exported}) || holds(part{t.Elem(), p.exported})
		case interface{ Elem() types.Type }:
			return holds(part{t.Elem(), p.exported})
		case *types.Struct:
			return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool {
				return holds(part{f.Type(), p.exported && f.Exported()})
			})
		}
		return false
	}
	return holds(part{t, true})
}

func printsItself(t types.Type) bool {
	methods := types.NewMethodSet(t)
	return slices.ContainsFunc([]string{"String", "Error", "Format"}, func(name string) bool { return methods.Lookup(nil, name) != nil })
}

// takesNoParameters reports whether only an empty struct can be an aspect's A.
func takesNoParameters(a types.Type) bool {
	param, ok := a.(*types.TypeParam)
	if !ok {
		return false
	}
	constraint := param.Underlying().(*types.Interface)
	some := types.NewStruct([]*types.Var{types.NewField(token.NoPos, nil, "ID", types.Typ[types.Int], false)}, nil)
	return types.Satisfies(types.NewStruct(nil, nil), constraint) && !types.Satisfies(some, constraint)
}
