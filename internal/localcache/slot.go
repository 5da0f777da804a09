package localcache

import (
	"hash/maphash"
	"reflect"
	"unique"
)

// A Slot tells apart the copies of one key.
type Slot struct {
	Variant   Variant
	Partition string
}

// A Variant says whose entries these are, and of which type. Equal variants
// compare in constant time.
type Variant struct {
	id   unique.Handle[variantID]
	hash uint64
}

type variantID struct {
	space *Space
	name  string
	typ   reflect.Type
}

// Variant returns the space's variant of the given name, for payloads of one type.
func (s *Space) Variant(name string, typ reflect.Type) Variant {
	id := unique.Make(variantID{s, name, typ})
	return Variant{id, maphash.Comparable(s.tier.seed, id)}
}
