package keying

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/internal/value"
)

const (
	maxLength  = 256
	keptLength = 128 // of text that is too long
)

// A layout is all of a [Template] that does not depend on its input's type, and
// so is compiled once rather than for each woven method.
type layout struct {
	slots []slot
	tail  string // the text after the last value
	given bool
}

// A slot is the place of a value.
type slot struct {
	before string // the text that leads up to it
	typ    reflect.Type
}

// add appends text, or a value if typ is not nil.
func (l *layout) add(text string, typ reflect.Type) {
	l.given = true
	if typ == nil {
		l.tail += text
		return
	}
	if len(l.slots) > 0 && !strings.HasPrefix(l.tail, ":") {
		l.tail = ":" + l.tail
	}
	l.slots, l.tail = append(l.slots, slot{l.tail, typ}), ""
}

// get returns the layout, which is empty if l is nil.
func (l *layout) get() layout {
	if l == nil {
		return layout{}
	}
	return *l
}

//go:noinline
func (l *layout) constant() (string, bool) {
	if len(l.get().slots) > 0 {
		return "", false
	}
	return l.get().tail, true
}

func (l *layout) err() error {
	var errs []error
	for _, s := range l.get().slots {
		if _, err := value.KeyOf(s.typ); err != nil {
			errs = append(errs, fmt.Errorf(`%w; name what identifies the call, as in key="{req.ID}"`, s.failed(err)))
		}
	}
	return errors.Join(errs...)
}

func (s slot) failed(err error) error {
	return fmt.Errorf("%v cannot be part of a key: %w", s.typ, err)
}

func (s slot) unwritten(err error) error { return fmt.Errorf("key: %w", s.failed(err)) }

func (l *layout) shape() string {
	escape := strings.NewReplacer("{", "{{", "}", "}}").Replace
	var shape strings.Builder
	for _, s := range l.get().slots {
		shape.WriteString(escape(s.before) + "{" + shapeOf(s.typ) + "}")
	}
	return shape.String() + escape(l.get().tail)
}

// each returns the layout in which an element stands for the one slice, and the
// index of that slot, or -1. If elem is not nil, only slices of it count.
func (l *layout) each(elem reflect.Type) (*layout, int) {
	fits := func(s slot) bool { return s.typ.Kind() == reflect.Slice && (elem == nil || s.typ.Elem() == elem) }
	one := l.get()
	index := slices.IndexFunc(one.slots, fits)
	if index < 0 || slices.ContainsFunc(one.slots[index+1:], fits) {
		return nil, -1
	}
	one.slots = slices.Clone(one.slots)
	one.slots[index].typ = one.slots[index].typ.Elem()
	return &one, index
}

// shorten cuts the key that begins at start, and ends it in a hash of the whole.
func shorten(buf []byte, start int) []byte {
	sum := sha256.Sum256(buf[start:])
	// Escaping never gives "%#", so no short key can end the same way.
	return base64.RawURLEncoding.AppendEncode(append(buf[:start+keptLength], "%#"...), sum[:])
}
