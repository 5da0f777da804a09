package value

import (
	"hash/maphash"
	"reflect"
)

const maxArgsBytes = 64 << 20

// Args handles the arguments of a method.
type Args struct {
	typ  *Type // nil if they are not data
	seed maphash.Seed
}

// ArgsOf examines typ, which is usually a struct of a method's parameters.
func ArgsOf(typ reflect.Type) *Args {
	t, _ := Of(typ)
	return &Args{t, maphash.MakeSeed()}
}

// Flat reports whether a body cannot change anything that its caller sees.
func (a *Args) Flat() bool { return a.typ != nil && a.typ.Flat() }

// Copy returns a pointer to a copy of *p for background work, if one can be made.
func (a *Args) Copy(p any) (any, bool) {
	if _, err := Size(p, maxArgsBytes); err != nil || a.typ == nil {
		return nil, false
	}
	copied, err := a.typ.Clone(p)
	return copied, err == nil
}

// Digest returns a number that changes when data in *p does.
func (a *Args) Digest(p any) (uint64, bool) {
	if a.typ == nil {
		return 0, true
	}
	if _, err := Size(p, maxArgsBytes); err != nil {
		return 0, false
	}
	text, err := new(Key).Append(nil, p)
	return maphash.Bytes(a.seed, text), err == nil
}
