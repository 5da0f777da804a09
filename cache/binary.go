package cache

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/internal/value"
)

// A binaryCodec is the default encoding of one type. Results are pointers to it.
type binaryCodec interface {
	fingerprint() string
	append(buf []byte, result any) ([]byte, error)
	decode(content string, result any) error
}

type binaryOf[V any] struct {
	typ   *value.Type
	print string
	limit int   // of a value's size
	err   error // why V has no such encoding
}

func newBinary[V any](limit int) *binaryOf[V] {
	typ, err := value.Of(reflect.TypeFor[V]())
	if err != nil {
		return &binaryOf[V]{err: err}
	}
	return &binaryOf[V]{typ: typ, print: typ.Fingerprint(), limit: limit}
}

func (b *binaryOf[V]) fingerprint() string { return b.print }

func (b *binaryOf[V]) append(buf []byte, result any) ([]byte, error) {
	v, err := b.typed(result)
	if err != nil {
		return nil, err
	}
	size, err := value.Size(v, b.limit) // with nocopy=true, nothing has ruled out a cycle yet
	if err != nil {
		return nil, err
	}
	return b.typ.Append(append(slices.Grow(buf, len(b.print)+size), b.print...), v)
}

func (b *binaryOf[V]) decode(content string, result any) error {
	v, err := b.typed(result)
	if err != nil {
		return err
	}
	content, ok := strings.CutPrefix(content, b.print)
	if !ok {
		return errors.New("the content is of another type")
	}
	return b.typ.Decode(content, v)
}

func (b *binaryOf[V]) typed(result any) (*V, error) {
	v, ok := result.(*V)
	if !ok {
		return nil, fmt.Errorf("the result is a %T; pass on the %T that the handler was given", result, v)
	}
	return v, b.err
}
