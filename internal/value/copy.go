package value

import (
	"cmp"
	"reflect"
)

// Flat reports whether plain assignment is a whole copy.
func (t *Type) Flat() bool { return !t.root.deep }

// Clone returns a pointer to a value equal to *p that shares no changeable memory
// with it. *p must not be cyclic, which [Size] tells. It fails if an interface holds
// what cannot be stored, or if a type's own methods do.
func (t *Type) Clone(p any) (any, error) {
	copied := reflect.New(t.root.typ)
	return copied.Interface(), t.copy(t.root, copied.Elem(), reflect.ValueOf(p).Elem())
}

// copy sets v to a deep copy of original. Both are addressable.
func (t *Type) copy(p *plan, v, original reflect.Value) error {
	if !p.live {
		v.Set(original)
	}
	return t.unshare(p, v, original)
}

// unshare finishes a copy that began with an assignment, unless p is live.
func (t *Type) unshare(p *plan, v, original reflect.Value) error {
	if !p.deep {
		return nil
	}
	switch p.stored {
	case marshaled:
		data, err := p.marshal(marshaled, original)
		if err != nil {
			return err
		}
		return p.unmarshal(v, data)
	case message:
		p.message.copy(v, original)
		return nil
	case structure:
		return t.unshareFields(p, v, original)
	case array:
		return t.unshareElements(p, v, original)
	}
	if v.IsNil() {
		return nil
	}
	switch p.stored {
	case pointer:
		v.Set(reflect.New(p.elem.typ))
		return t.copy(p.elem, v.Elem(), original.Elem())
	case slice:
		if p.allocate(v, original.Len()); !p.elem.live {
			reflect.Copy(v, original)
		}
		return t.unshareElements(p, v, original)
	case mapping:
		return t.unshareMap(p, v, original)
	}
	held := t.heldPlan(v.Elem().Type())
	if held.err != nil || !held.deep {
		return held.err
	}
	copied := reflect.New(held.typ).Elem()
	err := t.copy(held, copied, addressable(v.Elem()))
	v.Set(copied)
	return err
}

// allocate sets v to a new slice of length n, with one allocation fewer than
// reflect.MakeSlice.
func (p *plan) allocate(v reflect.Value, n int) {
	if n == 0 {
		v.Set(reflect.MakeSlice(p.typ, 0, 0))
		return
	}
	v.SetZero()
	v.Grow(n)
	v.SetLen(n)
}

func (t *Type) unshareFields(p *plan, v, original reflect.Value) (err error) {
	for _, f := range p.fields {
		if p.live {
			err = t.copy(f.plan, fieldOf(v, f.index), fieldOf(original, f.index))
		} else if f.deep {
			err = t.unshare(f.plan, fieldOf(v, f.index), fieldOf(original, f.index))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Type) unshareElements(p *plan, v, original reflect.Value) (err error) {
	for i := 0; p.elem.deep && i < v.Len() && err == nil; i++ {
		err = t.unshare(p.elem, v.Index(i), original.Index(i))
	}
	return err
}

func (t *Type) unshareMap(p *plan, v, original reflect.Value) error {
	v.Set(reflect.MakeMapWithSize(p.typ, original.Len()))
	copied := reflect.New(p.elem.typ).Elem()
	for key, elem := range entries(original) {
		if err := cmp.Or(t.checkKey(key), t.copy(p.elem, copied, elem)); err != nil {
			return err
		}
		v.SetMapIndex(key, copied)
	}
	return nil
}
