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
)

// A Template makes keys from an input of type In: a method's arguments, or its
// arguments and result. The generator writes one for a key="…" argument. The
// zero Template gives the empty key.
type Template[In any] struct {
	// Form is the template without its type, for code that is not generic.
	Form *Form
}

// A Part is a piece of a [Template]: fixed [Text], or a [Value] of the template's input.
type Part struct {
	text string
	zero any // a nil pointer to the value's type, or nil for text
	get  any // a func(context.Context, In) Item, or nil for the input itself
	late bool
}

// Text returns a part that is always the same.
func Text(text string) Part { return Part{text: text} }

// Value returns a part that is the value of an expression. It may be of any type
// that is made of data: pointers are followed, and unexported fields count.
func Value[In, T any](get func(context.Context, In) T) Part {
	return Field[T](func(ctx context.Context, in In) Item {
		value := get(ctx, in)
		switch v := any(&value).(type) {
		case *int:
			return Int(*v)
		case *int64:
			return Int(*v)
		case *string:
			return String(*v)
		}
		return Ref(new(value))
	})
}

// Field is [Value] as the generator writes it, which adds less to the binary and can
// spare an allocation. get is a func(context.Context, In) Item, for a value of type T.
func Field[T any](get any) Part { return Part{zero: (*T)(nil), get: get} }

// Late marks a value that uses a method's result, and so cannot be evaluated
// before the call.
func Late(value Part) Part {
	value.late = true
	return value
}

// New returns the template with the given parts. If one value is followed by
// another and no ':' comes directly after it, one is put there.
func New[In any](parts ...Part) Template[In] { return Template[In]{newForm(true, parts)} }

// Params returns the template for a directive that names no key: all the
// method's parameters, joined by ':'.
func Params[In any](values ...Part) Template[In] { return Template[In]{newForm(false, values)} }

// Of returns the template whose key is its whole input.
func Of[In any]() Template[In] {
	return New[In](Value(func(_ context.Context, in In) In { return in }))
}

// Given reports whether somebody wrote the template, rather than leaving it out.
func (t *Template[In]) Given() bool { return t.Form.Given() }

// Err reports the values whose types cannot be part of a key. A template that
// has any must not be used.
func (t *Template[In]) Err() error { return t.Form.Err() }

// Append appends the key for in to buf. It fails only for a value that is
// cyclic, or that holds in an interface what cannot be part of a key.
func (t *Template[In]) Append(ctx context.Context, buf []byte, in In) ([]byte, error) {
	items := make([]Item, 0, 2)
	for _, get := range t.Form.Getters() {
		items = append(items, get.(func(context.Context, In) Item)(ctx, in))
	}
	return t.Form.Append(buf, items)
}
