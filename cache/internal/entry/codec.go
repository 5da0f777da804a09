package entry

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/value"
)

// A Codec copies and encodes the results of one type. Results are passed as pointers.
type Codec struct {
	Type     reflect.Type
	Handler  *Handler // nil for the default
	NotFound error    // the application's own sentinel, or nil
	NoCopy   bool
	Tagged   bool
	MaxSize  int

	// Unfit says why the type can be neither copied nor encoded by default.
	Unfit       error
	Fingerprint string
	plan        *value.Type
	shared      *value.Args // weighs results that are not copied
}

// A Handler is a cache.Handler, bound to its method.
type Handler struct {
	Name   string
	Key    func(key string) string
	Encode func(result any) ([]byte, error)
	Decode func(content []byte, result any) error
}

// NewCodec fails if results would have to be copied, and cannot be.
func NewCodec(typ reflect.Type, noCopy bool, maxSize int) (*Codec, error) {
	c := &Codec{Type: typ, NoCopy: noCopy, MaxSize: maxSize}
	if noCopy {
		c.shared = value.ArgsOf(typ)
	}
	if c.plan, c.Unfit = value.Of(typ); c.Unfit == nil {
		c.Fingerprint = c.plan.Fingerprint()
	} else if !noCopy {
		return c, fmt.Errorf("%v cannot be stored whole: %w; use a type made of data, "+
			"give it MarshalBinary and UnmarshalBinary, or set nocopy=true if no caller changes it", typ, c.Unfit)
	}
	return c, nil
}

// Zero returns a new zero result.
func (c *Codec) Zero() any { return reflect.New(c.Type).Interface() }

// Copy returns a result that the caller may assign from, and then change.
func (c *Codec) Copy(result any) (any, error) {
	if c.NoCopy || c.plan.Flat() {
		return result, nil
	}
	return c.plan.Clone(result)
}

// Keep makes an entry with a copy of the answer, unless that is cyclic or too large.
func (c *Codec) Keep(a Answer) (e *Entry, err error) {
	e = &Entry{Answer: a}
	if c.NoCopy {
		e.Size, err = c.shared.SharedSize(a.Value, c.MaxSize)
	} else {
		e.Size, err = c.plan.Size(a.Value, c.MaxSize)
	}
	if err != nil {
		return nil, err
	}
	if a.Err != nil {
		e.Size += len(a.Err.Error())
	}
	e.Value, err = c.Copy(a.Value)
	return e, err
}

// AppendValue appends the default encoding of a result.
func (c *Codec) AppendValue(buf []byte, result any) ([]byte, error) {
	if err := c.check(result); err != nil {
		return nil, err
	}
	size, err := c.plan.Size(result, c.MaxSize) // with NoCopy, nothing has ruled out a cycle yet
	if err != nil {
		return nil, err
	}
	return c.plan.Append(append(slices.Grow(buf, len(c.Fingerprint)+size), c.Fingerprint...), result)
}

// DecodeValue fills in a zero result from its default encoding.
func (c *Codec) DecodeValue(content string, result any) error {
	if err := c.check(result); err != nil {
		return err
	}
	content, ok := strings.CutPrefix(content, c.Fingerprint)
	if !ok {
		return errors.New("the content is of another type")
	}
	return c.plan.Decode(content, result)
}

func (c *Codec) check(result any) error {
	if typ := reflect.TypeOf(result); typ == nil || typ.Kind() != reflect.Pointer || typ.Elem() != c.Type {
		return fmt.Errorf("the result is a %T; pass on the *%v that the handler was given", result, c.Type)
	}
	return c.Unfit
}

// Guard runs the application's code, whose panic must not fail the call.
func Guard(work func() error) (err error) {
	weft.Protect(work, func(e error) { err = e })
	return err
}
