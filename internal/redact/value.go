package redact

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"
)

// A root writes a whole value, and may be called several times.
type root func(*encoder) bool

// A Head is the start of JSON that was too long to keep whole.
type Head []byte

// Named is a value that has a name only outside itself, as a function's result does.
type Named struct {
	Name  string
	Value any
}

// rootOf checks raw JSON only once, since it may be a request's whole body.
func rootOf(v any) root {
	switch v := v.(type) {
	case Named:
		write := rootOf(v.Value)
		return func(e *encoder) bool {
			return e.memberValue(v.Name, isSecret(v.Name) || e.Omit.Has(v.Name), false, func() bool { return write(e) })
		}
	case Head:
		return rootOf(json.RawMessage(closeJSON(v)))
	case json.RawMessage:
		valid := json.Valid(v)
		return func(e *encoder) bool { return e.checkedJSON(v, valid) }
	}
	return func(e *encoder) bool { return e.value(reflect.ValueOf(v)) }
}

// document replaces the output with a value.
func (e *encoder) document(write root, maxBytes int) {
	e.buf, e.end, e.hidden = e.buf[:0], maxBytes, 0
	if write(e) {
		return
	}
	for _, least := range [...]string{cutElement, "0", ""} {
		if e.buf = e.buf[:0]; e.literal(least) {
			return
		}
	}
}

func (e *encoder) value(v reflect.Value) bool {
	if !v.IsValid() {
		return e.literal("null")
	}
	p := planOf(v.Type())
	switch {
	case p.secret && !e.secret:
		return e.mask(func() bool { return e.value(v) })
	case p.form == byKind, e.secret && v.Kind() == reflect.String: // its methods may hide it
		return e.byKind(v, p)
	case p.form == asTypeName:
		return e.quote(placeholder(v.Type()))
	case p.form == asTime:
		t, _ := reflect.TypeAssert[time.Time](v.Convert(reflect.TypeFor[time.Time]()))
		return e.put(append(t.AppendFormat(append(e.buf, '"'), time.RFC3339Nano), '"'))
	case p.form == asRawJSON && v.Kind() == reflect.String:
		return e.rawJSON([]byte(v.String()))
	case v.Type() == reflect.TypeFor[Head]():
		return e.rawJSON(closeJSON(v.Bytes()))
	case p.form == asRawJSON:
		return e.rawJSON(v.Bytes())
	case e.shared, (p.form == byMarshalJSON || p.form == byMarshalText) && !mayMarshalValue(v, 0):
		return e.byKind(v, p)
	default:
		return e.byMethod(v, p)
	}
}

func (e *encoder) byKind(v reflect.Value, p *plan) bool {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return e.text(v.String())
	case v.CanInt():
		return e.number(strconv.AppendInt(e.buf, v.Int(), 10))
	case v.CanUint():
		return e.number(strconv.AppendUint(e.buf, v.Uint(), 10))
	case kind == reflect.Struct:
		return e.nest("{}", func() bool { return e.fields(v, p) })
	case kind == reflect.Bool:
		return e.put(strconv.AppendBool(e.buf, v.Bool()))
	case v.CanFloat():
		return e.float(v.Float(), v.Type().Bits())
	case v.CanComplex():
		return e.quote(strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits()))
	case kind != reflect.Array && v.IsNil():
		return e.literal("null")
	case kind == reflect.Interface:
		return e.value(v.Elem())
	case kind == reflect.Pointer:
		return e.follow(v, func() bool { return e.value(v.Elem()) })
	case kind == reflect.Map && !e.shared:
		return e.follow(v, func() bool { return e.nest("{}", func() bool { return e.entries(v) }) })
	case isBytes(v.Type()):
		if e.secret && kind == reflect.Slice && v.Len() <= lookahead {
			e.learn(string(v.Bytes()))
		}
		return e.quote(fmt.Sprintf("[%d bytes]", v.Len()))
	case kind == reflect.Slice, kind == reflect.Array:
		return e.nest("[]", func() bool { return e.elements(v) })
	default:
		return e.quote(placeholder(v.Type()))
	}
}

// number takes buf with a number appended.
func (e *encoder) number(buf []byte) bool {
	if e.secret {
		e.learn(string(buf[len(e.buf):]))
	}
	return e.put(buf)
}

func (e *encoder) float(f float64, bits int) bool {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return e.quote(strconv.FormatFloat(f, 'g', -1, bits))
	case size < 1e-6 || size >= 1e21:
		return e.put(strconv.AppendFloat(e.buf, f, 'g', -1, bits))
	default:
		return e.put(strconv.AppendFloat(e.buf, f, 'f', -1, bits))
	}
}

// follow writes what a pointer or map refers to, unless that encloses it.
func (e *encoder) follow(v reflect.Value, write func() bool) bool {
	at := reference{v.UnsafePointer(), v.Type()}
	if slices.Contains(e.followed, at) || len(e.followed) == 2*maxDepth {
		return e.quote("[cycle]")
	}
	e.followed = append(e.followed, at)
	fitted := write()
	e.followed = e.followed[:len(e.followed)-1]
	return fitted
}

func (e *encoder) fields(v reflect.Value, p *plan) (whole bool) {
	isSecretLabel := func(f field) bool { return f.label && namesSecret(v.Field(f.index)) }
	for _, f := range p.fields {
		value := v.Field(f.index)
		write := func() bool { return e.value(value) }
		switch {
		case f.omitted || e.Omit.Has(f.name) || e.Omit.Has(f.goName):
			e.learnFrom(write)
		case f.inline:
			if !e.inline(value) {
				return false
			}
		case f.omitEmpty && value.IsZero():
		default:
			secret := f.secret || f.labelled && slices.ContainsFunc(p.fields, isSecretLabel)
			if !e.item(func() bool { return e.literal(f.key) && e.memberValue(f.name, secret, f.confirms, write) }) {
				return false
			}
		}
	}
	return true
}

// inline writes the fields of an embedded struct among those of its parent.
func (e *encoder) inline(v reflect.Value) (whole bool) {
	if v = reflect.Indirect(v); !v.IsValid() {
		return true
	}
	if e.depth == maxDepth {
		return false
	}
	e.depth++
	defer func() { e.depth-- }()
	return e.fields(v, planOf(v.Type()))
}

func (e *encoder) elements(v reflect.Value) (whole bool) {
	for i := range v.Len() {
		if e.searching && i == searchWidth || !e.item(func() bool { return e.value(v.Index(i)) }) {
			return false
		}
	}
	return true
}

// entries sorts only as many entries as could fit.
func (e *encoder) entries(v reflect.Value) (whole bool) {
	type entry struct {
		name  string
		value reflect.Value
	}
	entries := make([]entry, 0, min(v.Len(), e.room()/len(`"":0,`)+1))
	for it := v.MapRange(); len(entries) < cap(entries) && it.Next(); {
		entries = append(entries, entry{keyText(it.Key()), it.Value()})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
	labelled := slices.ContainsFunc(entries, func(it entry) bool { return isLabel(it.name) && namesSecret(it.value) })
	for _, it := range entries {
		if !e.member(it.name, labelled && isLabelled(it.name), func() bool { return e.value(it.value) }) {
			return false
		}
	}
	return len(entries) == v.Len()
}

// namesSecret reports whether a label is a secret's name. A form has it in a list.
func namesSecret(label reflect.Value) bool {
	if label = concrete(label); label.Kind() == reflect.Slice && label.Len() == 1 {
		label = concrete(label.Index(0))
	}
	return label.Kind() == reflect.String && isSecret(prefix(label.String(), maxName))
}

func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		return v.Elem()
	}
	return v
}

func keyText(key reflect.Value) (text string) {
	if key = concrete(key); key.Kind() == reflect.String {
		return key.String()
	}
	text = placeholder(key.Type())
	ignorePanic(func() {
		if m, ok := reflect.TypeAssert[encoding.TextMarshaler](key); ok {
			if data, err := m.MarshalText(); err == nil {
				text = string(data)
			}
		} else if key.CanInt() || key.CanUint() || key.CanFloat() || key.Kind() == reflect.Bool {
			text = fmt.Sprint(key)
		}
	})
	return text
}

// byMethod lets v describe itself. If it fails to, its type's name stands for it.
func (e *encoder) byMethod(v reflect.Value, p *plan) bool {
	write := func() bool { return e.quote(placeholder(v.Type())) }
	ignorePanic(func() {
		receiver := v
		if !v.CanAddr() { // the method may need a pointer
			receiver = reflect.New(v.Type()).Elem()
			receiver.Set(v)
		}
		switch it := receiver.Addr().Interface(); p.form {
		case byMarshalJSON:
			if data, err := it.(json.Marshaler).MarshalJSON(); err == nil {
				write = func() bool { return e.rawJSON(data) }
			}
		case byMarshalText:
			if data, err := it.(encoding.TextMarshaler).MarshalText(); err == nil {
				write = func() bool { return e.text(string(data)) }
			}
		case byLogValue:
			logged := slog.AnyValue(it).Resolve()
			write = func() bool { return e.logValue(logged) }
		case byError:
			text := it.(error).Error()
			write = func() bool { return e.text(text) }
		default:
			text := it.(fmt.Stringer).String()
			write = func() bool { return e.text(text) }
		}
	})
	return write()
}

func (e *encoder) logValue(v slog.Value) bool {
	if e.depth == maxDepth {
		return e.literal(cutElement)
	}
	if v.Kind() != slog.KindGroup {
		e.depth++
		defer func() { e.depth-- }()
		return e.value(reflect.ValueOf(v.Any()))
	}
	return e.nest("{}", func() bool {
		return !slices.ContainsFunc(v.Group(), func(a slog.Attr) bool {
			return !e.member(a.Key, false, func() bool { return e.logValue(a.Value.Resolve()) })
		})
	})
}
