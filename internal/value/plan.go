// Package value copies, weighs and encodes values of users' types, whole: unexported
// fields included and struct tags ignored. A type is examined once, so one that
// cannot be kept whole is refused before any value of it exists.
package value

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"time"
)

// A Type handles values of one type. Each p is a pointer to such a value.
type Type struct {
	root  *plan
	zones *zones
}

// Of examines typ, and says why if its values cannot be kept whole.
func Of(typ reflect.Type) (*Type, error) {
	root, err := planner{}.plan(typ)
	if err != nil {
		return nil, err
	}
	return &Type{root, &zones{known: map[string]*time.Location{}}}, nil
}

type form uint8

const (
	scalar form = iota // a boolean, number or string
	instant
	marshaled
	pointer
	slice
	array
	mapping
	structure
)

// A plan says how to treat one type.
type plan struct {
	typ       reflect.Type
	form      form
	deep      bool // assignment alone would share memory that can be changed
	key, elem *plan
	fields    []field
}

type field struct {
	index int
	*plan
}

type binaryCodec interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// A planner remembers plans, which is what lets a type refer to itself.
type planner map[reflect.Type]*plan

func (known planner) plan(typ reflect.Type) (*plan, error) {
	if p := known[typ]; p != nil {
		return p, nil
	}
	// A type can only refer to itself through a pointer, slice or map, so
	// "deep" is the right answer for whoever asks while p is unfinished.
	p := &plan{typ: typ, deep: true}
	known[typ] = p
	err := known.fill(p)
	if err != nil && marshalsItself(typ) {
		*p, err = plan{typ: typ, form: marshaled, deep: true}, nil
	}
	if err != nil {
		delete(known, typ)
	}
	return p, err
}

func (known planner) fill(p *plan) (err error) {
	switch typ := p.typ; typ.Kind() {
	case reflect.Interface:
		return fmt.Errorf("%v is an interface, which can hold anything", typ)
	case reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Uintptr:
		return fmt.Errorf("%v is not data", typ)
	case reflect.Pointer:
		p.form = pointer
		p.elem, err = known.plan(typ.Elem())
	case reflect.Slice:
		p.form = slice
		p.elem, err = known.plan(typ.Elem())
	case reflect.Array:
		p.elem, err = known.plan(typ.Elem())
		p.form, p.deep = array, p.elem.deep
	case reflect.Map:
		return known.fillMap(p)
	case reflect.Struct:
		return known.fillStruct(p)
	default:
		p.form, p.deep = scalar, false
	}
	return err
}

func (known planner) fillMap(p *plan) (err error) {
	p.form = mapping
	if p.key, err = known.plan(p.typ.Key()); err != nil {
		return err
	}
	if p.key.deep && p.key.form != marshaled {
		return fmt.Errorf("the keys of %v hold pointers, and a copy of one is another key", p.typ)
	}
	p.elem, err = known.plan(p.typ.Elem())
	return err
}

func (known planner) fillStruct(p *plan) error {
	typ := p.typ
	if isTime(typ) {
		p.form, p.deep = instant, false
		return nil
	}
	if slices.Contains([]string{"sync", "sync/atomic", "unique", "weak", "reflect"}, typ.PkgPath()) ||
		typ.PkgPath() == "time" && typ.Name() == "Location" {
		return fmt.Errorf("%v has a meaning only at its own address", typ)
	}
	deep := false
	for i := range typ.NumField() {
		f := typ.Field(i)
		if f.Name == "_" {
			continue
		}
		inner, err := known.plan(f.Type)
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
		p.fields = append(p.fields, field{i, inner})
		deep = deep || inner.deep
	}
	p.form, p.deep = structure, deep
	return nil
}

// marshalsItself is false for a struct with an embedded field, whose methods
// may be that field's and leave out the rest.
func marshalsItself(typ reflect.Type) bool {
	if typ.Kind() == reflect.Struct {
		for f := range typ.Fields() {
			if f.Anonymous {
				return false
			}
		}
	}
	return reflect.PointerTo(typ).Implements(reflect.TypeFor[binaryCodec]())
}

func codecOf(v reflect.Value) binaryCodec {
	codec, _ := reflect.TypeAssert[binaryCodec](v.Addr())
	return codec
}
