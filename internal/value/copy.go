package value

import (
	"reflect"
)

// Flat reports whether plain assignment is a whole copy.
func (t *Type) Flat() bool { return !t.root.deep }

// Clone returns a pointer to a value equal to *p that shares no changeable memory
// with it. *p must not be cyclic, which [Size] tells.
func (t *Type) Clone(p any) (any, error) {
	original := reflect.ValueOf(p).Elem()
	copied := addressable(original)
	return copied.Addr().Interface(), t.root.unshare(copied, original)
}

// unshare turns v from a shallow copy of original into a deep one. Both are addressable.
func (p *plan) unshare(v, original reflect.Value) error {
	if !p.deep {
		return nil
	}
	switch p.form {
	case marshaled:
		data, err := codecOf(v).MarshalBinary()
		if err != nil {
			return err
		}
		v.SetZero()
		return codecOf(v).UnmarshalBinary(data)
	case structure:
		for _, f := range p.fields {
			if f.deep {
				if err := f.unshare(fieldOf(v, f.index), fieldOf(original, f.index)); err != nil {
					return err
				}
			}
		}
		return nil
	case array:
		return p.unshareElements(v, original)
	}
	if v.IsNil() {
		return nil
	}
	switch p.form {
	case pointer:
		v.Set(addressable(original.Elem()).Addr())
		return p.elem.unshare(v.Elem(), original.Elem())
	case slice:
		p.allocate(v, original.Len())
		reflect.Copy(v, original)
		return p.unshareElements(v, original)
	default:
		return p.unshareMap(v)
	}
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

func (p *plan) unshareElements(v, original reflect.Value) error {
	if !p.elem.deep {
		return nil
	}
	for i := range v.Len() {
		if err := p.elem.unshare(v.Index(i), original.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) unshareMap(v reflect.Value) error {
	copied := reflect.MakeMapWithSize(p.typ, v.Len())
	key, elem, original := reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem(), reflect.New(p.elem.typ).Elem()
	for entry := v.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		original.SetIterValue(entry)
		elem.Set(original)
		if err := p.elem.unshare(elem, original); err != nil {
			return err
		}
		copied.SetMapIndex(key, elem)
	}
	v.Set(copied)
	return nil
}
