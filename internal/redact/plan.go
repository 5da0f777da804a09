package redact

import (
	"cmp"
	"context"
	"encoding"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
)

// A form is the way in which a type's values are described.
type form uint8

const (
	byKind form = iota
	asTypeName
	asTime
	asRawJSON
	byLogValue
	byMarshalJSON
	byMarshalText
	byError
	byString
)

// A plan is what is known of a type before any value is seen.
type plan struct {
	form   form
	secret bool // as a "type Password string" is
	locked bool
	fields []field
}

type field struct {
	index           int
	name, goName    string
	key             string // the name as JSON, with its colon
	secret, omitted bool
	confirms        bool
	omitEmpty       bool
	inline          bool
	label, labelled bool // as Key and Value are
}

var plans sync.Map // of *plan by reflect.Type

func planOf(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	p := &plan{}
	switch t.Kind() {
	case reflect.Pointer, reflect.Interface: // what they hold decides
	case reflect.Struct:
		p.fields, p.locked = fieldsOf(t), isLocked(t)
		fallthrough
	default:
		p.form = formOf(t)
		p.secret = (t.Kind() == reflect.String || isBytes(t)) && isSecret(t.Name())
	}
	plans.Store(t, p)
	return p
}

func formOf(t reflect.Type) form {
	switch t {
	case reflect.TypeFor[time.Time]():
		return asTime
	case reflect.TypeFor[json.RawMessage](), reflect.TypeFor[json.Number](), reflect.TypeFor[Head]():
		return asRawJSON
	case reflect.TypeFor[url.URL](), reflect.TypeFor[time.Duration]():
		return byString
	}
	switch receiver := reflect.PointerTo(t); {
	case implements[io.Reader](receiver), implements[io.Writer](receiver), implements[context.Context](receiver):
		return asTypeName
	case implements[slog.LogValuer](receiver):
		return byLogValue
	case implements[json.Marshaler](receiver) && mayMarshal(t):
		return byMarshalJSON
	case implements[encoding.TextMarshaler](receiver) && mayMarshal(t):
		return byMarshalText
	case implements[error](receiver):
		return byError
	case t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return asTime
	case isLocked(t):
		return asTypeName
	}
	return byKind
}

func implements[I any](t reflect.Type) bool { return t.Implements(reflect.TypeFor[I]()) }

func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem() == reflect.TypeFor[byte]()
}

// isLocked reports whether t has a mutex, without which it is not safe to read.
func isLocked(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Type == reflect.TypeFor[sync.Mutex]() || f.Type == reflect.TypeFor[sync.RWMutex]() {
				return true
			}
		}
	}
	return false
}

// mayMarshal reports whether t's marshaler may be used. It would not heed
// `audit:"-"`, and on a cycle it would overflow the stack, which ends the process.
func mayMarshal(t reflect.Type) bool {
	seen := map[reflect.Type]bool{}
	var safe func(reflect.Type) bool
	safe = func(part reflect.Type) bool {
		if seen[part] {
			return part != t
		}
		seen[part] = true
		switch part.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			return safe(part.Elem())
		case reflect.Struct:
			for f := range part.Fields() {
				if f.Tag.Get("audit") == "-" || (f.IsExported() || f.Anonymous) && !safe(f.Type) {
					return false
				}
			}
		}
		return true
	}
	return safe(t)
}

// mayMarshalValue is mayMarshal for what a type does not tell: what its interfaces
// hold, and whether its parts have cycles of their own.
func mayMarshalValue(v reflect.Value, depth int) bool {
	if depth > 4*maxDepth {
		return false
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return mayMarshalValue(v.Elem(), depth+1)
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && !isBytes(v.Type()); i++ {
			if !mayMarshalValue(v.Index(i), depth+1) {
				return false
			}
		}
	case reflect.Map:
		for it := v.MapRange(); it.Next(); {
			if !mayMarshalValue(it.Value(), depth+1) {
				return false
			}
		}
	case reflect.Struct:
		if planOf(v.Type()).locked { // only its own methods may read it
			return true
		}
		for f, value := range v.Fields() {
			if f.Tag.Get("audit") == "-" || (f.IsExported() || f.Anonymous) && f.Tag.Get("json") != "-" && !mayMarshalValue(value, depth+1) {
				return false
			}
		}
	}
	return true
}

func fieldsOf(t reflect.Type) (fields []field) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		inline := f.Anonymous && name == "" && isPlainStruct(f.Type)
		if !f.IsExported() && !inline {
			continue
		}
		name = cmp.Or(f.Tag.Get("weft"), name, f.Name)
		fields = append(fields, field{
			index: f.Index[0], name: name, goName: f.Name, inline: inline,
			key:       string(appendQuoted(nil, name, 6*len(name)+16)) + ":",
			secret:    !inline && (isSecret(name) || isSecret(f.Name)),
			confirms:  isConfirmation(name),
			label:     f.Type.Kind() == reflect.String && isLabel(f.Name),
			labelled:  isLabelled(f.Name),
			omitted:   f.Tag.Get("audit") == "-" || f.Tag.Get("json") == "-",
			omitEmpty: slices.ContainsFunc(strings.Split(options, ","), func(o string) bool { return o == "omitempty" || o == "omitzero" }),
		})
	}
	return fields
}

func isPlainStruct(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && formOf(t) == byKind
}

// isLabel and isLabelled know the halves of a pair, as in Set(key, value).
func isLabel(name string) bool    { return hasSuffixFold(name, "key") || hasSuffixFold(name, "name") }
func isLabelled(name string) bool { return hasSuffixFold(name, "value") }

func hasSuffixFold(s, tail string) bool { return hasPrefixFold(s[max(0, len(s)-len(tail)):], tail) }

func placeholder(t reflect.Type) string { return fmt.Sprintf("[%v]", t) }

// MayHold reports whether a value of type t can have a member of the given name.
func MayHold(t reflect.Type, name string) bool {
	wanted, seen := NewNames(name), map[reflect.Type]bool{}
	var holds func(reflect.Type) bool
	holds = func(t reflect.Type) bool {
		if seen[t] {
			return false
		}
		seen[t] = true
		switch p := planOf(t); {
		case p.form == asRawJSON, p.form == byMarshalJSON, p.form == byLogValue, t.Kind() == reflect.Interface, t.Kind() == reflect.Map:
			return true
		case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
			return holds(t.Elem())
		default:
			return slices.ContainsFunc(p.fields, func(f field) bool {
				return wanted.Has(f.name) || wanted.Has(f.goName) || holds(t.Field(f.index).Type)
			})
		}
	}
	return holds(t)
}
