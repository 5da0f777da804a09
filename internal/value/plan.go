// Package value copies, weighs, encodes and compares values of users' types, whole:
// unexported fields included and struct tags ignored. A type is examined once, and
// the resulting plan serves all of these. [Check] is the one rule for what they may
// read. Each parameter p is a pointer to a value of the type that was examined.
package value

import "reflect"

// A form is a way to treat values. Fingerprints hold its number.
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
	dynamic // an interface
	message // of protobuf
	zone
	opaque // not safe to read
)

// A plan says how to treat one type.
type plan struct {
	typ    reflect.Type
	form   form // for keys, sizes and digests
	stored form // for copies and encodings, which use a type's own methods more often
	deep   bool // assignment alone would share memory that can be changed
	live   bool // even assignment could race, with the type's own methods

	key, elem *plan
	fields    []field // without the blank ones
	keyFields []field // with them
	message   *messageType
	canonical canonical

	// These are set for a type that an interface holds.
	name, fingerprint string
	err               error
}

type field struct {
	index  int
	offset uintptr
	kind   reflect.Kind
	label  string
	*plan
}

// A planner remembers plans, which is what lets a type refer to itself.
type planner struct {
	plans map[reflect.Type]*plan
	use   Use
}

func newPlanner(use Use) planner { return planner{map[reflect.Type]*plan{}, use} }

func (known planner) plan(typ reflect.Type) *plan {
	if p := known.plans[typ]; p != nil {
		return p
	}
	// A type can only refer to itself through a pointer, slice or map, so
	// "deep" is the right answer for whoever asks while p is unfinished.
	p := &plan{typ: typ, deep: true, canonical: canonicalFor(typ)}
	known.plans[typ] = p
	s := shape{typ}
	t := s.Traits()
	switch {
	case t.Message:
		p.form, p.live, p.message = message, true, newMessageType(typ)
	case t.Marshals && InKey.needsMarshal(s):
		p.form, p.live = marshaled, true
	case t.Time:
		p.form = instant
	case t.zone():
		p.form = zone
	case !t.data() || guarded(s, false):
		p.form = opaque
	default:
		known.fill(p)
	}
	// A type's own methods may lose something, so they are the last resort.
	if p.stored = p.form; t.Marshals && (Stored.needsMarshal(s) || known.use == storedV1 && storedV1.needsMarshal(s)) {
		p.stored, p.deep = marshaled, true
	}
	p.deep = p.deep && !t.immutable()
	return p
}

func (known planner) fill(p *plan) {
	switch typ := p.typ; typ.Kind() {
	case reflect.Interface:
		p.form = dynamic
	case reflect.Pointer:
		p.form, p.elem = pointer, known.plan(typ.Elem())
	case reflect.Slice:
		p.form, p.elem = slice, known.plan(typ.Elem())
	case reflect.Map:
		p.form, p.key, p.elem = mapping, known.plan(typ.Key()), known.plan(typ.Elem())
	case reflect.Array:
		p.elem = known.plan(typ.Elem())
		p.form, p.deep, p.live = array, p.elem.deep, p.elem.live
	case reflect.Struct:
		deep := false
		for i, part := range (shape{typ}).Parts() {
			f := field{i, typ.Field(i).Offset, typ.Field(i).Type.Kind(), part.Field, known.plan(part.Shape.(shape).Type)}
			if f.label != "_" {
				p.fields, deep, p.live = append(p.fields, f), deep || f.deep, p.live || f.live
			}
			if f.label != "_" || Check(part.Shape, InKey) == nil {
				p.keyFields = append(p.keyFields, f)
			}
		}
		p.form, p.deep = structure, deep
	default:
		p.form, p.deep = scalar, false
	}
}

func (p *plan) holdsBytes() bool {
	return p.elem.stored == scalar && p.elem.typ.Kind() == reflect.Uint8
}

// marshal returns the bytes of v, as a message or else from its own method.
func (p *plan) marshal(as form, v reflect.Value) ([]byte, error) {
	if as == message {
		return p.message.marshal(v)
	}
	return v.Addr().Interface().(binaryCodec).MarshalBinary()
}

func (p *plan) unmarshal(v reflect.Value, data []byte) error {
	if v.SetZero(); p.stored == message {
		return p.message.unmarshal(v, data)
	}
	return v.Addr().Interface().(binaryCodec).UnmarshalBinary(data)
}
