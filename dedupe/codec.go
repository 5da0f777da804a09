package dedupe

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/weft/weft/internal/value"
)

// A codec stores the results of one type.
type codec struct {
	layout            // of what it writes
	readable []layout // that one, and the first release's
}

type layout struct {
	typ         *value.Type
	fingerprint string
}

func newCodec(result reflect.Type) (*codec, error) {
	typ, err := value.Of(result)
	if err != nil {
		return nil, fmt.Errorf("%v cannot be stored for replay: %w; use a type made of data", result, err)
	}
	c := &codec{layout: layout{typ, typ.Fingerprint()}}
	c.readable = []layout{c.layout}
	if v1 := value.OfV1(result); v1 != nil {
		c.readable = append(c.readable, layout{v1, v1.Fingerprint()})
	}
	return c, nil
}

func (c *codec) encode(result any) []byte {
	if c == nil {
		return nil
	}
	size, err := c.typ.Size(result, 16*MaxResultBytes) // the encoding is smaller than the value
	if err != nil {
		return nil
	}
	buf := make([]byte, 0, min(len(c.fingerprint)+size, MaxResultBytes))
	data, err := c.typ.Append(append(buf, c.fingerprint...), result)
	if err != nil {
		return nil
	}
	return data
}

func (c *codec) decode(stored []byte, result any) error {
	if c == nil {
		return ErrDuplicate
	}
	for _, l := range c.readable {
		if data, ok := strings.CutPrefix(string(stored), l.fingerprint); ok && l.typ.Decode(data, result) == nil {
			return nil
		}
		reflect.ValueOf(result).Elem().SetZero()
	}
	return ErrDuplicate
}
