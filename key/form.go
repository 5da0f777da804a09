package key

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/value"
)

const (
	maxLength  = 256
	keptLength = 128 // of text that is too long
)

// A Form is a [Template] without its type. It is for an aspect that is not generic,
// that compares templates, or that makes several keys from one, as the cache does. The
// nil Form is that of the empty key.
type Form struct {
	slots   []slot
	getters []any
	tail    string // the text after the last value
	given   bool
	parts   []Part
}

// A slot is the place of a value. Its text is what leads up to it.
type slot struct {
	Part
	typ  reflect.Type
	kind reflect.Kind
	key  *value.Key
	err  error // why the type has no key
	each bool  // the value is a slice of typ, which gives a key for each element
	v1   bool

	isInteger bool // or a pointer to one
}

func newSlot(p Part, typ reflect.Type) slot {
	s := slot{Part: p, typ: typ, kind: typ.Kind()}
	s.key, s.err = value.KeyOf(typ)
	s.isInteger = shapeOf(typ) == "int"
	return s
}

// FormOf returns the form whose key is its whole input, which has the given type.
func FormOf(typ reflect.Type) *Form { return &Form{slots: []slot{newSlot(Part{}, typ)}, given: true} }

// DataOf is [FormOf] for a struct of parameters, of which some may not be data. Its key
// leaves out streams and what is not safe to read, and then begins with "%?".
func DataOf(params reflect.Type) *Form {
	return &Form{slots: []slot{{typ: params, kind: params.Kind(), key: value.DataKeyOf(params)}}, given: true}
}

// What is marked go:noinline would otherwise be copied into the code of every
// woven method.

//go:noinline
func newForm(given bool, parts []Part) *Form {
	f := &Form{given: given, parts: parts}
	for _, p := range parts {
		if p.zero == nil {
			f.tail += p.text
			continue
		}
		if len(f.slots) > 0 && !strings.HasPrefix(f.tail, ":") {
			f.tail = ":" + f.tail
		}
		p.text, f.tail = f.tail, ""
		f.slots, f.getters = append(f.slots, newSlot(p, reflect.TypeOf(p.zero).Elem())), append(f.getters, p.get)
	}
	return f
}

func (f *Form) orEmpty() Form {
	if f == nil {
		return Form{}
	}
	return *f
}

// Split cuts the form at its commas, and returns a form for each piece. A piece that holds a
// slice gives one key for each element, as with [Form.Each].
func (f *Form) Split() (forms []*Form) {
	var parts []Part
	end := func() {
		if form := newForm(true, parts); len(form.slots) > 0 || form.tail != "" {
			forms = append(forms, cmp.Or(form.Each(nil), form))
		}
		parts = nil
	}
	for _, p := range f.orEmpty().parts {
		if p.zero != nil {
			parts = append(parts, p)
			continue
		}
		for i, text := range comma.Split(p.text, -1) {
			if i > 0 {
				end()
			}
			parts = append(parts, Text(text))
		}
	}
	end()
	return forms
}

var comma = regexp.MustCompile(`\s*[,，]\s*`)

// Given reports whether the template was written out, and is not the default.
func (f *Form) Given() bool { return f != nil && f.given }

// Err reports the values whose types cannot be part of a key. A form that has any must not be
// used.
func (f *Form) Err() (errs error) {
	for _, s := range f.orEmpty().slots {
		if s.err != nil {
			errs = errors.Join(errs, fmt.Errorf(`%v cannot be part of a key: %w; name what identifies the call, as in key="{req.ID}"`, s.typ, s.err))
		}
	}
	return errs
}

// IsLate reports whether the form holds a [Late] value.
func (f *Form) IsLate() bool {
	return slices.ContainsFunc(f.orEmpty().slots, func(s slot) bool { return s.late })
}

// Constant returns the form's text, if it holds no value.
func (f *Form) Constant() (text string, ok bool) {
	return f.orEmpty().tail, len(f.orEmpty().slots) == 0
}

// Shape returns the text with each value's type in its place, as in "user:{int}".
// Forms of one shape give the same key for equal values. All integer types count as
// int, and all string types as string.
func (f *Form) Shape() string {
	escape := strings.NewReplacer("{", "{{", "}", "}}").Replace
	var shape strings.Builder
	for _, s := range f.orEmpty().slots {
		shape.WriteString(escape(s.text) + "{" + shapeOf(s.typ) + "}")
	}
	return shape.String() + escape(f.orEmpty().tail)
}

func shapeOf(typ reflect.Type) string {
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	switch zero := reflect.Zero(typ); {
	case zero.CanInt(), zero.CanUint():
		return "int"
	case typ.Kind() == reflect.String:
		return "string"
	default:
		return value.Name(typ)
	}
}

// Version1 returns the form that writes values as the first release did, for finding
// records that it stored. That text could differ for equal times, addresses and big
// numbers. It returns nil if the text is the same for every value.
func (f *Form) Version1() *Form {
	old, differs := f.orEmpty(), false
	old.slots = append([]slot(nil), old.slots...)
	for i, s := range old.slots {
		old.slots[i].v1, differs = true, differs || s.key != nil && s.key.DiffersFromV1()
	}
	if !differs {
		return nil
	}
	return &old
}

// Getters returns a func(context.Context, In) Item for each of the template's values.
func (f *Form) Getters() []any {
	if f == nil {
		return nil
	}
	return f.getters
}

// Append is [Template.Append] for the items that [Form.Getters] have given.
func (f *Form) Append(buf []byte, items []Item) (_ []byte, err error) {
	start := len(buf)
	for i := range items {
		if buf, err = f.slots[i].append(buf, &items[i]); err != nil {
			return nil, err
		}
	}
	return f.finish(buf, start), nil
}

// Fill returns the key that has the given values in the places of the form's expressions.
func (f *Form) Fill(values ...any) (string, error) {
	form := f.orEmpty()
	form.slots = slices.Clone(form.slots)
	items, fits := make([]Item, len(values)), len(values) == len(form.slots)
	for i := 0; fits && i < len(values); i++ {
		v := reflect.ValueOf(values[i])
		if fits = v.IsValid() && shapeOf(v.Type()) == shapeOf(form.slots[i].typ); fits {
			held := reflect.New(v.Type()).Elem()
			held.Set(v)
			form.slots[i], items[i] = newSlot(form.slots[i].Part, v.Type()), itemOf(held)
		}
	}
	if !fits {
		return "", fmt.Errorf("the key is %q; pass one value of each of those types", f.Shape())
	}
	text, err := form.Append(nil, items)
	return string(text), err
}

// append writes the slot's text and the item.
func (s *slot) append(buf []byte, item *Item) ([]byte, error) {
	if s.text != "" {
		buf = append(buf, s.text...)
	}
	switch {
	case item.pointer != nil:
		write := s.key.Append
		if s.v1 {
			write = s.key.AppendV1
		}
		text, err := write(make([]byte, 0, 64), *item.pointer) // given buf, it would move that to the heap
		if err != nil {
			return nil, fmt.Errorf("key: %v cannot be part of a key: %w", s.typ, err)
		}
		if buf == nil {
			return text, nil
		}
		return append(buf, text...), nil
	case s.kind == reflect.String:
		return value.AppendText(buf, item.text), nil
	case s.kind <= reflect.Int64:
		return strconv.AppendInt(buf, int64(item.number), 10), nil
	default:
		return strconv.AppendUint(buf, item.number, 10), nil
	}
}

// finish ends the key that begins at start.
func (f *Form) finish(buf []byte, start int) []byte {
	if f != nil && f.tail != "" {
		buf = append(buf, f.tail...)
	}
	if len(buf)-start <= maxLength {
		return buf
	}
	// Escaping never gives "%#", so no short key can end the same way.
	sum := sha256.Sum256(buf[start:])
	return base64.RawURLEncoding.AppendEncode(append(buf[:start+keptLength], "%#"...), sum[:])
}
