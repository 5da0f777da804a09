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

const (
	msgMissing = "%s is missing"
	msgRule    = "%s does not meet the rule %s"

	// maxFields is where the checking stops, so that a refusal costs no more than its input.
	maxFields = 100
)

// findings are what is wrong with a call's arguments.
type findings struct {
	fields  []weft.FieldError
	causes  []error
	failure error // of a check itself
}

func (f *findings) done() bool { return f.failure != nil || len(f.fields) >= maxFields }

func (f *findings) add(field, message string) {
	if len(f.fields) < maxFields {
		f.fields = append(f.fields, weft.FieldError{Field: field, Message: message})
	}
}

func byField(a, b weft.FieldError) int { return strings.Compare(a.Field, b.Field) }

func (f *findings) err() error {
	if f.failure != nil || f.fields == nil {
		return f.failure
	}
	messages := make([]string, len(f.fields))
	for i, field := range f.fields {
		messages[i] = field.Message
	}
	message := strings.Join(messages, "; ")
	return &weft.Error{Code: weft.Invalid, Message: message, Fields: f.fields, Cause: &causes{message, f.causes}}
}

// causes let errors.Is and errors.As find what the checks have returned, and add no words.
type causes struct {
	message string
	all     []error
}

func (c *causes) Error() string   { return c.message }
func (c *causes) Unwrap() []error { return c.all }

// read takes the result of checking a value of type t. If the check was pure, any error is about the value.
func (f *findings) read(err error, t reflect.Type, at place, pure bool) {
	if err == nil {
		return
	}
	f.causes = append(f.causes, err)
	before := len(f.fields)
	if f.readTree(err, t, at, pure); len(f.fields) == before && !f.done() {
		f.add(at.field(""), string(weft.Invalid)) // an empty list of faults is still an error
	}
}

func (f *findings) readTree(err error, t reflect.Type, at place, pure bool) {
	whole := at.field("")
	if t.Kind() != reflect.Struct {
		whole = at.name
	}
	if f.readLibrary(err, t, at) {
		return
	}
	switch e := err.(type) { //nolint:errorlint // this is the walk
	case *weft.Error:
		if e.Code != weft.Invalid {
			f.failure = err
		} else if len(e.Fields) == 0 {
			f.add(whole, cmp.Or(e.Message, string(e.Code)))
		}
		for _, field := range e.Fields {
			f.add(at.field(field.Field), field.Message)
		}
	case interface{ AllErrors() []error }: // protoc-gen-validate
		for _, inner := range e.AllErrors() {
			f.readTree(inner, t, at, true)
		}
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			f.readTree(inner, t, at, pure)
		}
	default:
		switch inner, code := errors.Unwrap(err), weft.CodeOf(err); {
		case inner != nil && (code != weft.Internal || !pure || namesFields(inner, t)):
			f.readTree(inner, t, at, pure)
		case code == weft.Invalid, pure && code == weft.Internal && !errors.Is(err, weft.Internal):
			f.add(whole, err.Error())
		default:
			f.failure = err
		}
	}
}

// namesFields reports whether err is a library's, or wraps one.
func namesFields(err error, t reflect.Type) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		if _, isList := err.(interface{ AllErrors() []error }); isList || new(findings).readLibrary(err, t, place{}) { //nolint:errorlint // this is the walk
			return true
		}
	}
	return false
}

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
