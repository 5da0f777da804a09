package keying

import (
	"context"
	"reflect"
)

// Each makes one key for each element of a slice, as if a call that takes many
// ids were many calls that take one.
type Each[In any] struct {
	template Template[In] // with the element's type at index
	index    int
}

// Each returns the form of t in which its one slice stands for each element in
// turn. If elem is not nil, only slices of it count. It reports false unless
// there is exactly one such slice.
//
//go:noinline
func (t Template[In]) Each(elem reflect.Type) (Each[In], bool) {
	layout, index := t.layout.each(elem)
	if index < 0 {
		return Each[In]{}, false
	}
	return Each[In]{Template[In]{layout, t.values}, index}, true
}

// Shape is the [Template.Shape] of one element's key.
func (e Each[In]) Shape() string { return e.template.Shape() }

// Keys returns the slice that in gives, and the key of each of its elements.
//
//go:noinline
func (e Each[In]) Keys(ctx context.Context, in In) (slice reflect.Value, keys []string, err error) {
	slice = e.template.values[e.index].slice(ctx, in)
	keys = make([]string, 0, slice.Len())
	one := e.template
	one.values = append([]Part[In](nil), one.values...)
	one.values[e.index].write = func(buf []byte, _ context.Context, _ In) ([]byte, error) {
		return appendPointee(buf, slice.Index(len(keys)).Addr().Interface())
	}
	var buf []byte
	for range slice.Len() {
		if buf, err = one.Append(ctx, buf[:0], in); err != nil {
			return slice, nil, err
		}
		keys = append(keys, string(buf))
	}
	return slice, keys, nil
}
