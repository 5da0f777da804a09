// Package key builds the text that identifies a call: a cache entry, a rate
// limit's bucket, a submission.
//
// Different values never give the same text. Integers and booleans are written
// plainly and strings nearly so: a space, a control character and any of
// %:,=()[]{} become %XX. So "user:{id}" gives user:42, and the arguments
// ("a:b", "c") give a%3Ab:c. Text over 256 bytes is cut, and ends in a hash of
// the whole.
package key

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

const (
	maxLength  = 256
	keptLength = 128 // of text that is too long
)

// A Template makes keys from an input of type In: a method's arguments, or its
// arguments and result. The generator writes one for a key="…" argument. The
// zero Template gives the empty key.
type Template[In any] struct {
	parts     []Part[In]
	byDefault bool
}

// A Part is a piece of a [Template]: fixed [Text], or a [Value].
type Part[In any] struct {
	text  string
	typ   reflect.Type // nil for text
	err   error
	write writer[In]
	slice func(context.Context, In) reflect.Value // set if the value is one
}

type writer[In any] func(buf []byte, ctx context.Context, in In) ([]byte, error)

// Text returns a part that is always the same.
func Text[In any](text string) Part[In] { return Part[In]{text: text} }

// New returns the template with the given parts. If one value is followed by
// another and no ':' comes directly after it, one is put there.
func New[In any](parts ...Part[In]) Template[In] {
	var t Template[In]
	for i, part := range parts {
		t.parts = append(t.parts, part)
		rest := parts[i+1:]
		if part.isValue() && slices.ContainsFunc(rest, Part[In].isValue) && !strings.HasPrefix(rest[0].text, ":") {
			t.parts = append(t.parts, Text[In](":"))
		}
	}
	return t
}

// Params returns the template for a directive that names no key: all the
// method's parameters, joined by ':'.
func Params[In any](values ...Part[In]) Template[In] {
	t := New(values...)
	t.byDefault = true
	return t
}

// Of returns the template whose key is its whole input.
func Of[In any]() Template[In] {
	return New(Value(func(_ context.Context, in In) In { return in }))
}

func (p Part[In]) isValue() bool { return p.typ != nil }

// Given reports whether somebody wrote the template, rather than leaving it out.
func (t Template[In]) Given() bool { return len(t.parts) > 0 && !t.byDefault }

// Constant returns the template's text, if it holds no value.
func (t Template[In]) Constant() (text string, ok bool) {
	for _, part := range t.parts {
		if part.isValue() {
			return "", false
		}
		text += part.text
	}
	return text, true
}

// Err reports the values whose types cannot be part of a key. A template that
// has any must not be used.
func (t Template[In]) Err() error {
	var errs []error
	for _, part := range t.parts {
		if part.err != nil {
			errs = append(errs, fmt.Errorf(`%v cannot be part of a key: %w; name what identifies the call, as in key="{req.ID}"`, part.typ, part.err))
		}
	}
	return errors.Join(errs...)
}

// Shape returns the template with each value's type in its place, as in
// "user:{int}". Templates of one shape give the same key for equal values.
// All integer types count as int, and all string types as string.
func (t Template[In]) Shape() string {
	var shape strings.Builder
	for _, part := range t.parts {
		if part.isValue() {
			shape.WriteString("{" + shapeOf(part.typ) + "}")
		} else {
			shape.WriteString(strings.NewReplacer("{", "{{", "}", "}}").Replace(part.text))
		}
	}
	return shape.String()
}

// Append appends the key for in to buf. It fails only for a value that is
// cyclic, or that holds in an interface what cannot be part of a key.
func (t Template[In]) Append(ctx context.Context, buf []byte, in In) ([]byte, error) {
	start := len(buf)
	for i := range t.parts {
		part := &t.parts[i]
		if part.write == nil {
			buf = append(buf, part.text...)
			continue
		}
		var err error
		if buf, err = part.write(buf, ctx, in); err != nil {
			return nil, fmt.Errorf("%v cannot be part of a key: %w", part.typ, err)
		}
	}
	if len(buf)-start > maxLength {
		sum := sha256.Sum256(buf[start:])
		// Escaping never gives "%#", so no short key can end the same way.
		buf = base64.RawURLEncoding.AppendEncode(append(buf[:start+keptLength], "%#"...), sum[:])
	}
	return buf, nil
}
