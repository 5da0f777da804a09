package value

import (
	"hash/maphash"
	"reflect"
)

const maxArgsBytes = 64 << 20

// Args handles the arguments of a method.
type Args struct {
	typ      *Type
	copyable bool
	seed     maphash.Seed
}

// ArgsOf examines typ, which is usually a struct of a method's parameters.
func ArgsOf(typ reflect.Type) *Args {
	return &Args{newType(typ, detached), Check(shape{typ}, detached) == nil, maphash.MakeSeed()}
}

// Flat reports whether a body cannot change anything that its caller sees.
func (a *Args) Flat() bool { return a.typ.Flat() }

// Copy returns a pointer to a copy of *p, for background work. It reports false if
// *p is cyclic or too large, or if a body could tell the copy from the original: that
// is, if there is a pointer in it, or anything that is not data.
func (a *Args) Copy(p any) (any, bool) {
	if !a.copyable {
		return nil, false
	}
	if _, err := a.typ.Size(p, maxArgsBytes); err != nil {
		return nil, false
	}
	copied, err := a.typ.Clone(p)
	return copied, err == nil
}

// Digest returns a number that changes when data in *p does. It skips what is not
// safe to read, and reports false if *p is too large or fails to marshal itself.
func (a *Args) Digest(p any) (uint64, bool) {
	if a.Flat() {
		return 0, true
	}
	var hash maphash.Hash
	hash.SetSeed(a.seed)
	// Remembering addresses is what ends a cycle, and small values are spared its cost.
	_, err := (&scan{typ: a.typ, limit: maxArgsBytes, hash: &hash, unshared: 16 << 10}).run(p)
	return hash.Sum64(), err == nil
}
