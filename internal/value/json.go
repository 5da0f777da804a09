package value

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"
)

// CheckJSON says why encoding/json would not give back a value of the type as it was.
func CheckJSON(s Shape) error { return checkJSON(s, "", map[Shape]bool{}) }

func checkJSON(s Shape, path string, seen map[Shape]bool) error {
	if seen[s] {
		return nil
	}
	seen[s] = true
	t, parts := s.Traits(), s.Parts()
	fault := func(field, why string) error {
		if at := strings.Trim(path+"."+field, "."); at != "" {
			return fmt.Errorf("field %s: %s", at, why)
		}
		return fmt.Errorf("%s", why)
	}
	if why := objectionToJSON(t, parts); why != "" {
		return fault("", s.String()+" "+why)
	}
	if t.Encodes {
		return nil
	}
	names := map[string]bool{}
	for _, part := range fieldsInJSON(parts, 0) {
		name, _, _ := strings.Cut(part.Tag.Get("json"), ",")
		if name == "" {
			name = part.Field
		}
		switch {
		case part.Field == "":
		case part.Field == "_", t.Message && !token.IsExported(part.Field):
			continue
		case !token.IsExported(part.Field):
			return fault(part.Field, "JSON leaves out a field that is not exported")
		case part.Tag.Get("json") == "-":
			return fault(part.Field, `its tag json:"-" leaves it out`)
		case names[name]:
			return fault(part.Field, "another field has its name in JSON")
		}
		names[name] = true
		if err := checkJSON(part.Shape, strings.TrimSuffix(path+"."+part.Field, "."), seen); err != nil {
			return err
		}
	}
	return nil
}

// fieldsInJSON puts the fields of embedded structs in their place.
func fieldsInJSON(parts []Part, depth int) (flat []Part) {
	for _, part := range parts {
		inner := part.Shape
		if part.Embedded && inner.Traits().Kind == reflect.Pointer && token.IsExported(part.Field) {
			inner = inner.Parts()[0].Shape
		}
		name, _, _ := strings.Cut(part.Tag.Get("json"), ",")
		if t := inner.Traits(); part.Embedded && name == "" && t.Kind == reflect.Struct && t.data() && depth < 16 {
			flat = append(flat, fieldsInJSON(inner.Parts(), depth+1)...)
		} else {
			flat = append(flat, part)
		}
	}
	return flat
}

func objectionToJSON(t Traits, parts []Part) string {
	switch {
	case !t.data() || t.Kind == reflect.Uintptr:
		return "is not data"
	case t.Kind == reflect.Interface:
		return "is an interface, and JSON does not keep the type of its value"
	case t.Encodes && !t.Decodes:
		return "can write itself as JSON or text, but cannot read that back"
	case t.Encodes && len(parts) > 1 && slices.ContainsFunc(parts, func(p Part) bool { return p.Embedded && p.Shape.Traits().Encodes }):
		return "embeds a type that writes itself, which leaves out the other fields"
	case t.Encodes:
		return ""
	case t.Kind == reflect.Complex64 || t.Kind == reflect.Complex128:
		return "has no form in JSON"
	case t.Kind == reflect.Map:
		key := parts[0].Shape.Traits()
		if isPlain := key.Kind == reflect.String || key.Kind >= reflect.Int && key.Kind <= reflect.Uint64; !isPlain && (!key.Encodes || key.Kind == reflect.Pointer) {
			return "has keys that are neither strings nor integers"
		}
	}
	return ""
}
