package value

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxKeyDepth is how a cycle is noticed.
const maxKeyDepth = 100

// sizeCache is a field of older protobuf messages, which marshalling sets.
const sizeCache = "XXX_sizecache"

// A Key writes values of one type as text: the same for equal values, and
// different for others.
type Key struct {
	typ   *Type
	skips bool
}

// KeyOf examines typ, and says why if its values cannot be part of a key.
func KeyOf(typ reflect.Type) (*Key, error) {
	if err := Check(shape{typ}, InKey); err != nil {
		return nil, err
	}
	return &Key{typ: newType(typ, InKey)}, nil
}

// Skipped stands for what is not data, and begins any text that has some.
const Skipped = "%?"

// DataKeyOf returns a Key for a struct of parameters, which skips streams and what
// is not safe to read. [Key.AppendV1] fails for the latter.
func DataKeyOf(params reflect.Type) *Key {
	typ := newType(params, InKey)
	if typ.root.form == opaque { // a lock among the parameters does not guard the others
		newPlanner(InKey).fill(typ.root)
	}
	return &Key{typ, true}
}

// Append appends the text of *p to buf. It writes no bare ':', and no ',' or '='
// outside brackets, so what follows a value is never part of it.
func (k *Key) Append(buf []byte, p any) ([]byte, error) { return k.append(buf, p, false) }

// AppendV1 is [Key.Append] as it was when equal values could differ, such as one
// time under two names of its zone. Stored records may have such keys.
func (k *Key) AppendV1(buf []byte, p any) ([]byte, error) { return k.append(buf, p, true) }

// DiffersFromV1 reports whether [Key.AppendV1] may give another text for some value.
func (k *Key) DiffersFromV1() bool {
	known := newPlanner(InKey)
	known.plan(k.typ.root.typ)
	for typ, p := range known.plans {
		zero := reflect.Zero(typ)
		if p.canonical != nil || p.form == instant || p.form == dynamic || zero.CanFloat() || zero.CanComplex() ||
			slices.ContainsFunc(p.keyFields, func(f field) bool { return f.label == sizeCache }) {
			return true
		}
	}
	return k.skips
}

func (k *Key) append(buf []byte, p any, v1 bool) ([]byte, error) {
	w := keyWriter{typ: k.typ, buf: buf, v1: v1, skips: k.skips && !v1}
	w.write(k.typ.root, reflect.ValueOf(p).Elem(), 0)
	if w.skipped {
		w.buf = slices.Insert(w.buf, len(buf), []byte(Skipped)...)
	}
	return w.buf, w.err
}

// AppendText appends s as it is written in a key.
func AppendText(buf []byte, s string) []byte {
	const digits = "0123456789ABCDEF"
	if cap(buf)-len(buf) < len(s) { // append grows a large buffer by a quarter, and would copy it five times over
		buf = slices.Grow(buf, len(buf)+len(s)+len(s)/2)
	}
	start := 0
	for i := range len(s) {
		if c := s[i]; escaped[c] {
			buf, start = append(append(buf, s[start:i]...), '%', digits[c>>4], digits[c&15]), i+1
		}
	}
	return append(buf, s[start:]...)
}

// escaped marks the bytes that are written as %XX.
var escaped = func() (marks [256]bool) {
	for c := range marks {
		marks[c] = c <= ' ' || strings.ContainsRune("%:,=()[]{}\x7f", rune(c))
	}
	return marks
}()

type keyWriter struct {
	typ *Type
	buf []byte
	v1  bool
	err error

	skips, skipped bool
}

func (w *keyWriter) raw(s string) { w.buf = append(w.buf, s...) }

func (w *keyWriter) skip() {
	w.raw(Skipped)
	w.skipped = true
}

// isData is false for a stream in an interface even if it is safe to read, as its
// state is not the call's.
func (w *keyWriter) isData(p *plan, v reflect.Value) bool {
	if p.form != dynamic {
		return p.form != opaque
	}
	typ := p.typ
	if !v.IsNil() {
		typ, p = v.Elem().Type(), w.typ.heldPlan(v.Elem().Type())
	}
	return p.form != opaque && !implements[io.Reader](typ) && !implements[io.Writer](typ)
}

func (w *keyWriter) write(p *plan, v reflect.Value, depth int) {
	if depth > maxKeyDepth {
		w.err = fmt.Errorf("it is cyclic, or nested more than %d deep", maxKeyDepth)
	}
	if w.err != nil {
		return
	}
	if p.canonical != nil && !w.v1 {
		if v = p.canonical(v); v.Kind() == reflect.String {
			w.scalar(v)
			return
		}
	}
	switch {
	case w.skips && !w.isData(p, v):
		w.skip()
	case isNil(v) && p.form != marshaled:
		w.raw("%nil")
	case p.form == scalar:
		w.scalar(v)
	case p.form == instant:
		w.time(at[time.Time](v))
	case p.form == zone: // its fields are a cache that changes, and its name alone may be empty
		zone := at[time.Location](v)
		w.buf = AppendText(w.buf, time.Unix(0, 0).In(zone).Format("Z070000")+"@"+zone.String())
	case p.form == marshaled, p.form == message:
		data, err := p.marshal(p.form, v)
		w.buf, w.err = hex.AppendEncode(w.buf, data), err
	case p.form == pointer:
		if isNil(v.Elem()) {
			w.raw("%&") // a pointer to nil is not a nil pointer
		} else if p.elem.form == pointer {
			w.raw("%*")
		}
		w.write(p.elem, v.Elem(), depth+1)
	case p.form == dynamic:
		held := w.typ.heldPlan(v.Elem().Type())
		if !w.skips {
			w.err = held.err
		}
		w.buf = append(AppendText(w.buf, held.name), '(')
		w.write(held, addressable(v.Elem()), depth+1)
		w.raw(")")
	case p.form == mapping:
		w.mapping(p, v, depth)
	case p.form == structure:
		w.structure(p, v, depth)
	case p.form == slice, p.form == array:
		w.list(p, v, depth)
	default:
		w.err = fmt.Errorf("%v is not data", p.typ)
	}
}

func isNil(v reflect.Value) bool {
	kind := v.Kind()
	return (kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map) && v.IsNil()
}

func (w *keyWriter) scalar(v reflect.Value) {
	switch {
	case v.Kind() == reflect.String:
		w.buf = AppendText(w.buf, v.String())
	case v.CanInt():
		w.buf = strconv.AppendInt(w.buf, v.Int(), 10)
	case v.CanUint():
		w.buf = strconv.AppendUint(w.buf, v.Uint(), 10)
	case v.CanFloat():
		w.buf = strconv.AppendFloat(w.buf, w.float(v.Float()), 'g', -1, v.Type().Bits())
	case v.CanComplex():
		w.raw(strconv.FormatComplex(complex(w.float(real(v.Complex())), w.float(imag(v.Complex()))), 'g', -1, v.Type().Bits()))
	default:
		w.buf = strconv.AppendBool(w.buf, v.Bool())
	}
}

// float drops the sign of zero.
func (w *keyWriter) float(f float64) float64 {
	if f == 0 && !w.v1 {
		return 0
	}
	return f
}

// time writes the offset too, since one instant falls on different days at two offsets.
func (w *keyWriter) time(t *time.Time) {
	w.buf = append(t.AppendFormat(w.buf, "20060102T150405.999999999Z070000"), '@')
	if _, offset := t.Zone(); w.v1 {
		w.buf = AppendText(w.buf, t.Location().String())
	} else if offset == 0 {
		w.raw("UTC")
	}
}

// list starts with the length, which tells no elements from one empty string.
func (w *keyWriter) list(p *plan, v reflect.Value, depth int) {
	if p.elem.typ.Kind() == reflect.Uint8 {
		w.buf = hex.AppendEncode(w.buf, v.Bytes())
		return
	}
	w.buf = append(strconv.AppendInt(w.buf, int64(v.Len()), 10), '[')
	for i := range v.Len() {
		if i > 0 {
			w.raw(",")
		}
		w.write(p.elem, v.Index(i), depth+1)
	}
	w.raw("]")
}

func (w *keyWriter) mapping(p *plan, v reflect.Value, depth int) {
	buf, pairs := w.buf, make([][]byte, 0, v.Len())
	for key, elem := range entries(v) {
		w.buf = nil
		w.write(p.key, key, depth+1)
		w.raw("=")
		w.write(p.elem, elem, depth+1)
		pairs = append(pairs, w.buf)
	}
	slices.SortFunc(pairs, bytes.Compare)
	w.buf = append(append(append(buf, '['), bytes.Join(pairs, []byte{','})...), ']')
}

func (w *keyWriter) structure(p *plan, v reflect.Value, depth int) {
	w.raw("(")
	for i, f := range p.keyFields {
		if i > 0 {
			w.raw(",")
		}
		if f.label == sizeCache && !w.v1 {
			w.raw("0")
			continue
		}
		before, failed := w.buf, w.err != nil
		w.write(f.plan, fieldOf(v, f.index), depth+1)
		// A parameter that is not data, such as a client, may well be cyclic.
		if w.skips && depth == 0 && !failed && w.err != nil && Check(shape{f.typ}, InKey) != nil {
			w.buf, w.err = before, nil
			w.skip()
		}
	}
	w.raw(")")
}

// A canonical gives one form to the equal values of a type that has several: a
// value of the same shape, or a string.
type canonical func(reflect.Value) reflect.Value

func canonicalFor(typ reflect.Type) canonical {
	switch pkg, name := typ.PkgPath(), typ.Name(); {
	case pkg == "net" && name == "IP", pkg == "math/big" && name == "nat":
		return func(v reflect.Value) reflect.Value {
			if v.Len() == 0 {
				return reflect.Zero(typ)
			} else if v.Len() == 4 && pkg == "net" {
				return reflect.ValueOf(append([]byte{10: 0xff, 11: 0xff}, v.Bytes()...))
			}
			return v
		}
	case definedAs[big.Rat](typ): // Set makes an absent denominator 1
		return func(v reflect.Value) reflect.Value { return reflect.ValueOf(new(big.Rat).Set(at[big.Rat](v))).Elem() }
	case definedAs[big.Float](typ):
		return func(v reflect.Value) reflect.Value {
			if f := at[big.Float](v); f.Sign() != 0 {
				return reflect.ValueOf(f.Text('p', 0))
			}
			return reflect.ValueOf("0")
		}
	}
	return nil
}
