package value

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxKeyDepth is how a cycle is noticed.
const maxKeyDepth = 100

// A Key writes values of one type as text, such that different values differ.
type Key struct{}

// KeyOf examines typ, and says why if its values cannot be part of a key.
func KeyOf(typ reflect.Type) (*Key, error) {
	if err := check(typ, map[reflect.Type]bool{}); err != nil {
		return nil, err
	}
	return &Key{}, nil
}

// Append appends the text of *p to buf.
func (k *Key) Append(buf []byte, p any) ([]byte, error) { return k.AppendV1(buf, p) }

// AppendV1 appends the text that stored records may still have in their keys.
func (k *Key) AppendV1(buf []byte, p any) ([]byte, error) {
	return appendValue(buf, reflect.ValueOf(p).Elem(), 0)
}

// check reports why values of a type cannot be written, as far as the type tells.
func check(typ reflect.Type, seen map[reflect.Type]bool) error {
	if seen[typ] {
		return nil
	}
	seen[typ] = true
	if typ.Implements(reflect.TypeFor[context.Context]()) {
		return notData(typ) // other goroutines write to what it holds
	}
	switch typ.Kind() {
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return notData(typ)
	case reflect.Map:
		if err := check(typ.Key(), seen); err != nil {
			return err
		}
		return check(typ.Elem(), seen)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return check(typ.Elem(), seen)
	case reflect.Struct:
		for field := range typ.Fields() {
			if err := check(field.Type, seen); err != nil {
				return fmt.Errorf("field %s: %w", field.Name, err)
			}
		}
	}
	return nil
}

func notData(typ reflect.Type) error { return fmt.Errorf("%v is not data", typ) }

// appendValue writes v, which must be addressable. It writes no bare ':', and
// no ',' or '=' outside brackets, so what follows a value is never part of it.
func appendValue(buf []byte, v reflect.Value, depth int) ([]byte, error) {
	if depth > maxKeyDepth {
		return nil, fmt.Errorf("it is cyclic, or nested more than %d deep", maxKeyDepth)
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		if v.IsNil() {
			return append(buf, "%nil"...), nil
		}
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return strconv.AppendBool(buf, v.Bool()), nil
	case kind == reflect.String:
		return AppendText(buf, v.String()), nil
	case v.CanInt():
		return strconv.AppendInt(buf, v.Int(), 10), nil
	case v.CanUint():
		return strconv.AppendUint(buf, v.Uint(), 10), nil
	case v.CanFloat():
		return strconv.AppendFloat(buf, v.Float(), 'g', -1, v.Type().Bits()), nil
	case v.CanComplex():
		return append(buf, strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits())...), nil
	case kind == reflect.Pointer:
		return appendPointer(buf, v, depth)
	case kind == reflect.Interface:
		buf = append(AppendText(buf, Name(v.Elem().Type())), '(')
		buf, err := appendValue(buf, addressable(v.Elem()), depth+1)
		return append(buf, ')'), err
	case kind == reflect.Slice, kind == reflect.Array:
		return appendList(buf, v, depth)
	case kind == reflect.Map:
		return appendMap(buf, v, depth)
	case kind == reflect.Struct:
		return appendStruct(buf, v, depth)
	default:
		return nil, notData(v.Type())
	}
}

// AppendText appends s as it is written in a key.
func AppendText(buf []byte, s string) []byte {
	const digits = "0123456789ABCDEF"
	if cap(buf)-len(buf) < len(s) { // append grows a large buffer by a quarter, and would copy it five times over
		buf = slices.Grow(buf, len(buf)+len(s)+len(s)/2)
	}
	for i := range len(s) {
		if c := s[i]; escaped[c] {
			buf = append(buf, '%', digits[c>>4], digits[c&15])
		} else {
			buf = append(buf, c)
		}
	}
	return buf
}

// escaped marks the bytes that are written as %XX.
var escaped = func() (marks [256]bool) {
	for c := range marks {
		marks[c] = c <= ' ' || strings.ContainsRune("%:,=()[]{}\x7f", rune(c))
	}
	return marks
}()

func appendPointer(buf []byte, v reflect.Value, depth int) ([]byte, error) {
	if zone, ok := reflect.TypeAssert[*time.Location](v); ok {
		// Its fields are a cache that changes, and its name alone may be empty.
		return AppendText(buf, time.Unix(0, 0).In(zone).Format("Z070000")+"@"+zone.String()), nil
	}
	switch elem := v.Elem(); elem.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		if elem.IsNil() {
			buf = append(buf, "%&"...) // a pointer to nil is not a nil pointer
		} else if elem.Kind() == reflect.Pointer {
			buf = append(buf, "%*"...)
		}
	}
	return appendValue(buf, v.Elem(), depth+1)
}

// appendList starts with the length, which tells no elements from one empty string.
func appendList(buf []byte, v reflect.Value, depth int) (_ []byte, err error) {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		return hex.AppendEncode(buf, v.Bytes()), nil
	}
	buf = append(strconv.AppendInt(buf, int64(v.Len()), 10), '[')
	for i := range v.Len() {
		if i > 0 {
			buf = append(buf, ',')
		}
		if buf, err = appendValue(buf, v.Index(i), depth+1); err != nil {
			return nil, err
		}
	}
	return append(buf, ']'), nil
}

func appendMap(buf []byte, v reflect.Value, depth int) ([]byte, error) {
	pairs := make([][]byte, 0, v.Len())
	for k, elem := range v.Seq2() {
		pair, err := appendValue(nil, addressable(k), depth+1)
		if err != nil {
			return nil, err
		}
		if pair, err = appendValue(append(pair, '='), addressable(elem), depth+1); err != nil {
			return nil, err
		}
		pairs = append(pairs, pair)
	}
	slices.SortFunc(pairs, bytes.Compare)
	return append(append(append(buf, '['), bytes.Join(pairs, []byte{','})...), ']'), nil
}

func appendStruct(buf []byte, v reflect.Value, depth int) (_ []byte, err error) {
	if isTime(v.Type()) {
		// The zone counts: one instant falls on different days in two of them.
		t := timeOf(v)
		return AppendText(buf, t.Format("20060102T150405.999999999Z070000")+"@"+t.Location().String()), nil
	}
	buf = append(buf, '(')
	for i := range v.NumField() {
		if i > 0 {
			buf = append(buf, ',')
		}
		if buf, err = appendValue(buf, fieldOf(v, i), depth+1); err != nil {
			return nil, err
		}
	}
	return append(buf, ')'), nil
}
