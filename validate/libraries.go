package validate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft"
)

// A tagError is an element of go-playground/validator's ValidationErrors.
type tagError interface {
	Namespace() string
	StructNamespace() string
	Tag() string
	Param() string
}

// A reasonError is one of protoc-gen-validate.
type reasonError interface {
	Field() string
	Reason() string
}

// readLibrary knows the errors of libraries by their shapes, since importing them would make
// each a dependency of every user.
func (f *findings) readLibrary(err error, t reflect.Type, at place) (known bool) {
	switch v := reflect.Indirect(reflect.ValueOf(err)); {
	case !v.IsValid():
		return false
	case v.Kind() == reflect.Slice && v.Type().Elem().Implements(reflect.TypeFor[tagError]()):
		for _, element := range v.Seq2() {
			f.addTagError(element.Interface().(tagError), t, at)
		}
	case v.CanConvert(reflect.TypeFor[map[string]error]()): // ozzo-validation
		byName := v.Convert(reflect.TypeFor[map[string]error]()).Interface().(map[string]error)
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			f.addRuleError(name, byName[name], t, at)
		}
	case strings.HasSuffix(v.Type().PkgPath(), "/protovalidate") && v.Type().Name() == "ValidationError":
		for _, violation := range v.FieldByName("Violations").Seq2() {
			text, field := fmt.Sprint(violation), ""
			if before, _, ok := strings.Cut(text, ": "); ok && !strings.Contains(strings.Split(before, "[")[0], " ") {
				field = before
			}
			f.add(at.field(field), text)
		}
	default:
		e, ok := err.(reasonError) //nolint:errorlint // the caller walks the tree
		if ok {
			f.add(at.field(e.Field()), e.Field()+": "+e.Reason())
		}
		return ok
	}
	return true
}

// addRuleError takes one entry of ozzo-validation. A rule may be the user's, whose error has a
// code, and a cause that is not for clients.
func (f *findings) addRuleError(name string, err error, t reflect.Type, at place) {
	if err == nil || f.readLibrary(err, t, place{at.field(name), true}) {
		return
	}
	code, message := weft.CodeOf(err), err.Error()
	if code != weft.Invalid && (code != weft.Internal || errors.Is(err, weft.Internal)) {
		f.failure = err
		return
	}
	if e, ok := errors.AsType[*weft.Error](err); ok {
		message = cmp.Or(e.Message, string(e.Code))
	}
	f.add(at.field(name), name+": "+message)
}

func (f *findings) addTagError(e tagError, t reflect.Type, at place) {
	path := strings.TrimPrefix(e.Namespace(), t.Name()+".")
	if e.Namespace() == e.StructNamespace() { // the user has not said what fields are called
		path = jsonPath(t, path)
	}
	if path = at.field(path); strings.HasPrefix(e.Tag(), "required") {
		f.add(path, fmt.Sprintf(msgMissing, path))
	} else {
		f.add(path, fmt.Sprintf(msgRule, path, strings.TrimSuffix(e.Tag()+"="+e.Param(), "=")))
	}
}

// jsonPath spells a path of Go's fields, such as Items[2].Name, as JSON does.
func jsonPath(t reflect.Type, path string) string {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	end := strings.IndexAny(path+".", ".[")
	if t.Kind() != reflect.Struct {
		return path
	}
	field, ok := t.FieldByName(path[:end])
	if !ok {
		return path
	}
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	if name == "-" || name == "" && !field.Anonymous {
		name = field.Name
	}
	keys, rest, _ := strings.Cut(path[end:], ".")
	if strings.HasPrefix(keys, "[") && !strings.HasSuffix(keys, "]") { // a key that has a dot
		return name + path[end:]
	}
	if rest == "" {
		return cmp.Or(name, field.Name) + keys
	}
	return strings.TrimPrefix(name+keys+"."+jsonPath(field.Type, rest), ".")
}
