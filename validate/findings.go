package validate

import (
	"cmp"
	"errors"
	"reflect"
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
