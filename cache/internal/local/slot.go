package local

import (
	"hash/maphash"
	"reflect"
	"unique"
)

// A Slot tells apart the copies of one key.
type Slot struct {
	Variant Variant
	Group   string
	// Number stands for the key if Numeric is set, and its text is then not read.
	Number  int64
	Numeric bool
}

func (s *Slot) equals(other *Slot) bool {
	return s.Variant.id == other.Variant.id && s.Number == other.Number && s.Numeric == other.Numeric && s.Group == other.Group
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
