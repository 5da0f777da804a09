package value

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"
)

var errMalformed = errors.New("the content is cut short or malformed")

// Decode sets *p, which must be zero, from what [Type.Append] wrote. The
// strings in it share data's memory. It fails if an interface held a type that is
// neither ordinary, nor part of t, nor seen before by t.
func (t *Type) Decode(data string, p any) error {
	d := decoder{data: data, room: uint64(len(data)), typ: t}
	d.decode(t.root, reflect.ValueOf(p).Elem(), 0)
	if d.err == nil && d.data != "" {
		return errMalformed
	}
	return d.err
}

// After its first error a decoder has no data left, and reads zeros.
type decoder struct {
	data  string
	room  uint64 // for elements, each of which begins with a byte of its own
	typ   *Type
	named []*plan
	err   error
}

func (d *decoder) fail(err error) {
	if d.data = ""; d.err == nil {
		d.err = err
	}
}

func (d *decoder) take(n uint64) string {
	if n > uint64(len(d.data)) {
		d.fail(errMalformed)
		return ""
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) uint() uint64 {
	n, size := binary.Uvarint(unsafe.Slice(unsafe.StringData(d.data), len(d.data)))
	if size <= 0 {
		d.fail(errMalformed)
		return 0
	}
	d.data = d.data[size:]
	return n
}

func (d *decoder) int() int64 {
	n := d.uint()
	return int64(n>>1) ^ -int64(n&1)
}

func (d *decoder) float() float64 {
	var bits [8]byte
	copy(bits[:], d.take(8))
	return math.Float64frombits(binary.LittleEndian.Uint64(bits[:]))
}

func (d *decoder) string() string { return d.take(d.uint()) }

func (d *decoder) decode(p *plan, v reflect.Value, depth int) {
	if depth > maxDepth {
		d.fail(errMalformed)
		return
	}
	switch p.stored {
	case scalar:
		d.scalar(v)
	case instant:
		*at[time.Time](v) = d.time()
	case marshaled, message:
		if err := p.unmarshal(v, []byte(d.string())); err != nil {
			d.fail(err)
		}
	case dynamic:
		d.held(v, depth)
	case structure, array:
		left := len(d.data)
		d.parts(p, v, depth)
		if len(d.data) == left {
			d.uint()
		}
	default:
		d.reference(p, v, depth)
	}
}

func (d *decoder) scalar(v reflect.Value) {
	switch {
	case v.Kind() == reflect.String:
		v.SetString(d.string())
	case v.CanInt():
		v.SetInt(d.int())
	case v.CanUint():
		v.SetUint(d.uint())
	case v.CanFloat():
		v.SetFloat(d.float())
	case v.CanComplex():
		v.SetComplex(complex(d.float(), d.float()))
	default:
		v.SetBool(d.uint() != 0)
	}
}

func (d *decoder) parts(p *plan, v reflect.Value, depth int) {
	switch {
	case p.form == structure:
		base := v.Addr().UnsafePointer()
		for i := range p.fields {
			switch f := &p.fields[i]; { // most fields are of two kinds, for which reflection is most of the cost
			case f.stored == scalar && f.kind == reflect.String:
				*(*string)(unsafe.Add(base, f.offset)) = d.string()
			case f.stored == scalar && f.kind == reflect.Int64:
				*(*int64)(unsafe.Add(base, f.offset)) = d.int()
			default:
				d.decode(f.plan, fieldOf(v, f.index), depth+1)
			}
		}
	case p.holdsBytes():
		copy(v.Bytes(), d.take(uint64(v.Len())))
	default:
		for i := 0; i < v.Len() && d.err == nil; i++ {
			d.decode(p.elem, v.Index(i), depth+1)
		}
	}
}

func (d *decoder) reference(p *plan, v reflect.Value, depth int) {
	n := d.uint()
	if n == 0 {
		return
	}
	if n--; n > d.room {
		d.fail(errMalformed)
		return
	}
	d.room -= n
	switch p.form {
	case pointer:
		v.Set(reflect.New(p.elem.typ))
		d.decode(p.elem, v.Elem(), depth+1)
	case slice:
		p.allocate(v, int(n))
		d.parts(p, v, depth)
	default:
		v.Set(reflect.MakeMapWithSize(p.typ, int(n)))
		key, elem := reflect.New(p.key.typ).Elem(), reflect.New(p.elem.typ).Elem()
		for ; n > 0 && d.err == nil; n-- {
			key.SetZero()
			elem.SetZero()
			d.decode(p.key, key, depth+1)
			d.decode(p.elem, elem, depth+1)
			if err := d.typ.checkKey(key); err != nil {
				d.fail(err)
				return
			}
			v.SetMapIndex(key, elem)
		}
	}
}

func (d *decoder) held(v reflect.Value, depth int) {
	n := d.uint()
	if n == 0 {
		return
	}
	if n == 1 {
		name, fingerprint := d.string(), d.string()
		typ := d.typ.named(name)
		if typ == nil || d.typ.heldPlan(typ).fingerprint != fingerprint {
			d.fail(fmt.Errorf("the content holds a %.200s, which is unknown here or has changed", name))
			return
		}
		d.named = append(d.named, d.typ.heldPlan(typ))
		n += uint64(len(d.named))
	}
	if n -= 2; n >= uint64(len(d.named)) || d.named[n].err != nil || !d.named[n].typ.AssignableTo(v.Type()) {
		d.fail(errMalformed)
		return
	}
	held := reflect.New(d.named[n].typ).Elem()
	d.decode(d.named[n], held, depth+1)
	v.Set(held)
}
