package value

import (
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"time"
)

// The encoding holds no names or types, which is what [Type.Fingerprint] is for.
// Integers are varints and floats eight bytes. A string is its length and its
// bytes. A pointer, slice or map starts with 0 for nil, or else its length plus
// one. A struct or array is its parts in order, or one byte if it has none, so
// that no length can promise more than the input holds. An interface starts with
// 0 for nil, with 1 and its type's name and fingerprint, or with 2 plus the index
// of a type that was named before.

// Append appends the encoding of *p, which must not be cyclic, to buf.
func (t *Type) Append(buf []byte, p any) ([]byte, error) {
	e := encoder{typ: t, buf: buf}
	e.encode(t.root, reflect.ValueOf(p).Elem())
	return e.buf, e.err
}

type encoder struct {
	inMapKey bool
	typ      *Type
	buf      []byte
	named    []*plan
	err      error
}

func (e *encoder) uint(n uint64) { e.buf = binary.AppendUvarint(e.buf, n) }
func (e *encoder) int(n int64)   { e.buf = binary.AppendVarint(e.buf, n) }
func (e *encoder) float(f float64) {
	e.buf = binary.LittleEndian.AppendUint64(e.buf, math.Float64bits(f))
}

func (e *encoder) string(s string) {
	e.uint(uint64(len(s)))
	e.buf = append(e.buf, s...)
}

func (e *encoder) encode(p *plan, v reflect.Value) {
	switch p.stored {
	case scalar:
		e.scalar(v)
	case instant:
		e.time(*at[time.Time](v))
	case marshaled, message:
		data, err := p.marshal(p.stored, v)
		e.uint(uint64(len(data)))
		e.buf, e.err = append(e.buf, data...), cmp.Or(e.err, err)
	case structure, array:
		start := len(e.buf)
		e.parts(p, v)
		if len(e.buf) == start {
			e.uint(0)
		}
	default:
		e.reference(p, v)
	}
}

func (e *encoder) scalar(v reflect.Value) {
	switch {
	case v.Kind() == reflect.String:
		e.string(v.String())
	case v.CanInt():
		e.int(v.Int())
	case v.CanUint():
		e.uint(v.Uint())
	case v.CanFloat():
		e.float(v.Float())
	case v.CanComplex():
		e.float(real(v.Complex()))
		e.float(imag(v.Complex()))
	case v.Bool():
		e.uint(1)
	default:
		e.uint(0)
	}
}

func (e *encoder) parts(p *plan, v reflect.Value) {
	switch {
	case p.form == structure:
		for _, f := range p.fields {
			e.encode(f.plan, fieldOf(v, f.index))
		}
	case p.holdsBytes():
		e.buf = append(e.buf, v.Bytes()...)
	default:
		for i := range v.Len() {
			e.encode(p.elem, v.Index(i))
		}
	}
}

func (e *encoder) reference(p *plan, v reflect.Value) {
	switch {
	case v.IsNil():
		e.uint(0)
	case p.form == dynamic:
		e.held(v.Elem())
	case p.form == pointer:
		e.uint(2)
		e.encode(p.elem, v.Elem())
	case p.form == slice:
		e.uint(uint64(v.Len()) + 1)
		e.parts(p, v)
	default:
		e.uint(uint64(v.Len()) + 1)
		for key, elem := range entries(v) {
			e.err = cmp.Or(e.err, e.typ.checkKey(key))
			e.inMapKey = true
			e.encode(p.key, key)
			e.inMapKey = false
			e.encode(p.elem, elem)
		}
	}
}

func (e *encoder) held(v reflect.Value) {
	p := e.typ.heldPlan(v.Type())
	if e.err = cmp.Or(e.err, p.err); e.err != nil {
		return
	}
	i := slices.IndexFunc(e.named, func(named *plan) bool { return named.typ == p.typ })
	if e.uint(uint64(i + 2)); i < 0 {
		e.named = append(e.named, p)
		e.string(p.name)
		e.string(p.fingerprint)
	}
	e.encode(p, addressable(v))
}
