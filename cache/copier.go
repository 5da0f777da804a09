package cache

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/weft/weft/internal/value"
)

// A copier keeps callers from changing each other's values.
type copier[V any] struct {
	typ    *value.Type
	noCopy bool // the user has opted out
	assign bool // assignment is all that a hit needs
}

func newCopier[V any](noCopy bool) (copier[V], error) {
	if noCopy {
		return copier[V]{noCopy: true, assign: true}, nil
	}
	typ, err := value.Of(reflect.TypeFor[V]())
	if err != nil {
		return copier[V]{}, fmt.Errorf("%v cannot be stored whole: %w; use a type made of data, "+
			"give it MarshalBinary and UnmarshalBinary, or set nocopy=true if no caller changes it", reflect.TypeFor[V](), err)
	}
	return copier[V]{typ: typ, assign: typ.Flat()}, nil
}

// keep makes a record of an answer, unless its value is cyclic or over limit bytes.
func (c *copier[V]) keep(a *answer[V], limit int) (r *record[V], err error) {
	r = &record[V]{answer: *a}
	weigh := value.Size
	if c.noCopy {
		weigh = value.SharedSize
	}
	if r.size, err = weigh(&r.value, limit); err != nil {
		return nil, err
	}
	if r.err != nil {
		r.size += len(r.err.Error()) + int(unsafe.Sizeof(r.answer))
	}
	r.value, err = c.copy(&r.value)
	return r, err
}

func (c *copier[V]) copy(v *V) (V, error) {
	if c.assign {
		return *v, nil
	}
	copied, err := c.typ.Clone(v)
	return *copied.(*V), err
}

// snapshotter returns a function that copies arguments for a load, which may
// outlive its caller. Arguments that are not plain data are passed as they are.
func snapshotter[A any]() func(A) A {
	const limit = 64 << 20
	typ, err := value.Of(reflect.TypeFor[A]())
	if err != nil || typ.Flat() {
		return func(args A) A { return args }
	}
	return func(args A) A {
		if _, err := value.Size(&args, limit); err == nil {
			if copied, err := typ.Clone(&args); err == nil {
				return *copied.(*A)
			}
		}
		return args
	}
}
