package redact

import (
	"reflect"
	"strings"

	"github.com/weft/weft"
)

// Error is [Redactor.Text] for an error, whose method may panic. The value of any
// [weft.PanicError] in it is described as by [Redactor.JSON], since fmt prints a
// struct's secrets without their names.
func (r *Redactor) Error(err error, maxBytes int) string {
	return r.Text(r.errorText(err, maxBytes), maxBytes)
}

func (r *Redactor) errorText(err error, maxBytes int) (text string) {
	text = placeholder(reflect.TypeOf(err))
	ignorePanic(func() {
		p, ok := err.(*weft.PanicError) //nolint:errorlint // a wrapper has words of its own
		if !ok {
			text = err.Error()
			eachPanic(err, func(p *weft.PanicError) { text = strings.ReplaceAll(text, p.Error(), r.errorText(p, maxBytes)) })
			return
		}
		switch value := p.Value.(type) {
		case nil, string:
			text = p.Error()
		case error:
			text = "panic: " + r.errorText(value, maxBytes)
		default:
			text = "panic: " + r.JSON(value, maxBytes)
		}
	})
	return text
}

func eachPanic(err error, visit func(*weft.PanicError)) {
	switch e := err.(type) { //nolint:errorlint // this walks the tree
	case *weft.PanicError:
		visit(e)
	case interface{ Unwrap() error }:
		eachPanic(e.Unwrap(), visit)
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			eachPanic(inner, visit)
		}
	}
}
