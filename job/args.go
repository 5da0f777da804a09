package job

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/internal/redact"
)

// encodeArgs takes a pointer to a struct of parameters.
func encodeArgs(args any) (map[string]json.RawMessage, error) {
	encoded := map[string]json.RawMessage{}
	for field, v := range reflect.ValueOf(args).Elem().Fields() {
		name := field.Tag.Get("weft")
		text, err := encodeArg(v)
		if err != nil {
			return nil, fmt.Errorf("the argument %s cannot be stored: %w", name, err)
		}
		encoded[name] = text
	}
	return encoded, nil
}

// encodeArg refuses a value that would not come back as it is. A type's own methods decide that, so it must be tried.
func encodeArg(v reflect.Value) ([]byte, error) {
	text, err := encode(v.Addr().Interface())
	if err != nil {
		return nil, err
	}
	// The encoder writes this escape only in place of a byte that is not UTF-8.
	if replaced := []byte(`\ufffd`); !utf8.Valid(text) || bytes.Contains(text, replaced) && bytes.Contains(bytes.ReplaceAll(text, []byte(`\\`), nil), replaced) {
		return nil, errors.New("it has a string that is not UTF-8; pass such data as []byte")
	}
	if t := v.Type(); t.Name() != "" && t.PkgPath() == "" { // a number, string or bool, with no methods
		return text, nil
	}
	back := reflect.New(v.Type())
	if decodeArg(text, back.Interface()) == nil { // its error may quote a secret
		if again, _ := encode(back.Interface()); bytes.Equal(again, text) && !masks(v, back.Elem(), map[uintptr]bool{}) || reflect.DeepEqual(back.Elem().Interface(), v.Interface()) {
			return text, nil
		}
	}
	return nil, fmt.Errorf("%v does not read its own JSON back as it was; pass a plainer type", v.Type())
}

// masks reports whether a string type in v has come back as another text, as one that hides a
// secret does. Its JSON is the same both times.
func masks(v, back reflect.Value, seen map[uintptr]bool) (found bool) {
	if !v.IsValid() || !back.IsValid() {
		return false
	}
	switch v.Kind() {
	case reflect.String:
		return v.String() != back.String() && writesItself(reflect.PointerTo(v.Type()))
	case reflect.Pointer:
		if !seen[back.Pointer()] {
			seen[back.Pointer()] = true
			return masks(v.Elem(), back.Elem(), seen)
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && !found; i++ {
			found = masks(v.Field(i), back.Field(i), seen)
		}
	case reflect.Slice, reflect.Array:
		for i := 0; v.Type().Elem().Kind() != reflect.Uint8 && i < min(v.Len(), back.Len()) && !found; i++ {
			found = masks(v.Index(i), back.Index(i), seen)
		}
	case reflect.Map:
		for entry := v.MapRange(); v.CanInterface() && !found && entry.Next(); {
			found = masks(entry.Value(), back.MapIndex(entry.Key()), seen)
		}
	default:
	}
	return found
}

func writesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func decodeArg(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// decodeArgs returns a pointer to a struct of the parameters. It refuses what would leave one
// at its zero value, or would lose a part of what was stored.
func (p *payload) decodeArgs(params reflect.Type) (any, error) {
	args, left := reflect.New(params), maps.Clone(p.Args)
	for field, v := range args.Elem().Fields() {
		name := field.Tag.Get("weft")
		text, ok := left[name]
		if !ok {
			return nil, fmt.Errorf("it has no argument %s, but %v", name, p.names())
		}
		delete(left, name)
		err := decodeArg(text, v.Addr().Interface())
		if err == nil && string(text) == "null" {
			if again, _ := encode(v.Addr().Interface()); string(again) != "null" {
				err = errors.New("it is null")
			}
		}
		if err != nil {
			var r redact.Redactor
			r.Learn(p.Args)
			return nil, fmt.Errorf("its argument %s does not fit %v: %s", name, field.Type, r.Error(err, maxShown))
		}
	}
	if len(left) > 0 {
		return nil, fmt.Errorf("it has the arguments %v, which are no parameters", slices.Sorted(maps.Keys(left)))
	}
	return args.Interface(), nil
}

func (p *payload) names() []string { return slices.Sorted(maps.Keys(p.Args)) }
