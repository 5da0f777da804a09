package value

import (
	"reflect"

	"github.com/weft/weft/internal/reflectx"
)

// Flat reports whether plain assignment is a whole copy.
func (t Type[T]) Flat() bool { return !t.root.deep }

// Copy returns a value equal to *v that shares no changeable memory with it.
// *v must not be cyclic, which [Size] tells. Only a type's own MarshalBinary or
// UnmarshalBinary can fail.
func (t Type[T]) Copy(v *T) (T, error) {
	if t.Flat() {
		return *v, nil
	}
	copied := *v
	err := t.root.unshare(reflect.ValueOf(&copied).Elem())
	return copied, err
}

// unshare turns the addressable v from a shallow copy into a deep one.
func (p *plan) unshare(v reflect.Value) error {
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
				if err := f.unshare(reflectx.Field(v, f.index)); err != nil {
					return err
				}
			}
		}
		return nil
	case array:
		return p.unshareElements(v)
	}
	if v.IsNil() {
		return nil
	}
	switch p.form {
	case pointer:
		v.Set(reflectx.Addressable(v.Elem()).Addr())
		return p.elem.unshare(v.Elem())
	case slice:
		copied := reflect.MakeSlice(p.typ, v.Len(), v.Len())
		reflect.Copy(copied, v)
		v.Set(copied)
		return p.unshareElements(v)
	default:
		return p.unshareMap(v)
	}
}

func (p *plan) unshareElements(v reflect.Value) error {
	if !p.elem.deep {
		return nil
	}
	for i := range v.Len() {
		if err := p.elem.unshare(v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) unshareMap(v reflect.Value) error {
	copied := reflect.MakeMapWithSize(p.typ, v.Len())
	key, elem := reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
	for entry := v.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		elem.SetIterValue(entry)
		if err := p.elem.unshare(elem); err != nil {
			return err
		}
		copied.SetMapIndex(key, elem)
	}
	v.Set(copied)
	return nil
}
