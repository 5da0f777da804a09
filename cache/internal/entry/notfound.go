package entry

import (
	"database/sql"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/notfound"
)

// IsNotFound reports whether err says that there is no such thing.
func (c *Codec) IsNotFound(err error) bool {
	if code, ok := errors.AsType[weft.Code](err); ok { // which overrules its cause
		return code == weft.NotFound || c.NotFound != nil && errors.Is(err, c.NotFound) && code == weft.CodeOf(c.NotFound)
	}
	return err != nil && (errors.Is(err, c.NotFound) || notfound.IsMissingRow(err))
}

func causesOf(err error) (causes []error) {
	switch e := err.(type) { //nolint:errorlint // the tree is walked node by node
	case *weft.Error:
		causes = []error{e.Cause}
	case interface{ Unwrap() error }:
		causes = []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = slices.Clone(e.Unwrap())
	}
	return slices.DeleteFunc(causes, func(cause error) bool { return cause == nil })
}

// A wireError is a "not found" error in the shared tier. Other nodes must be
// able to rebuild all that errors.Is and errors.As can find in it, so one that
// holds any other sentinel or type stays on the node that saw it.
type wireError struct {
	Text   []byte      `json:"t,omitempty"`
	Known  int         `json:"k,omitempty"` // it is the sentinel with this number, from 1
	Code   weft.Code   `json:"c,omitempty"` // it is a *weft.Error with this code and Text as message
	Causes []wireError `json:"w,omitempty"`
}

func sentinels(own error) []error { return []error{weft.NotFound, sql.ErrNoRows, own} }

// encodeError returns nil if err cannot be rebuilt.
func encodeError(err, own error) []byte {
	wire, ok := toWire(err, sentinels(own))
	if !ok {
		return nil
	}
	data, _ := json.Marshal(wire) // bytes, numbers and strings cannot fail
	return data
}

func toWire(err error, known []error) (wireError, bool) {
	typ := reflect.TypeOf(err)
	if i := slices.IndexFunc(known, func(k error) bool { return typ.Comparable() && k == err }); i >= 0 { //nolint:errorlint // identity is the question
		return wireError{Known: i + 1}, true
	}
	wire, causes := wireError{Text: []byte(err.Error())}, causesOf(err)
	if e, ok := err.(*weft.Error); ok { //nolint:errorlint // as above
		wire.Code, wire.Text = e.Code, []byte(e.Message)
	}
	if wire.Code == "" && (len(causes) == 0 || !slices.Contains([]string{"*fmt.wrapError", "*fmt.wrapErrors", "*errors.joinError"}, typ.String())) {
		return wire, false
	}
	for _, cause := range causes {
		inner, ok := toWire(cause, known)
		if !ok {
			return wire, false
		}
		wire.Causes = append(wire.Causes, inner)
	}
	return wire, true
}

// decodeError returns nil, nil if the error holds a sentinel that this reader lacks.
func decodeError(content string, own error) (notFound, _ error) {
	var wire wireError
	if err := json.Unmarshal([]byte(content), &wire); err != nil {
		return nil, err
	}
	return wire.rebuild(sentinels(own)), nil
}

func (w wireError) rebuild(known []error) error {
	if w.Known > 0 && w.Known <= len(known) {
		return known[w.Known-1]
	}
	rebuilt := &wrapper{text: string(w.Text)}
	for _, cause := range w.Causes {
		inner := cause.rebuild(known)
		if inner == nil {
			return nil
		}
		rebuilt.causes = append(rebuilt.causes, inner)
	}
	if w.Code == "" {
		return rebuilt
	}
	coded := &weft.Error{Code: w.Code, Message: rebuilt.text}
	if len(rebuilt.causes) > 0 {
		coded.Cause = rebuilt.causes[0]
	}
	return coded
}

type wrapper struct {
	text   string
	causes []error
}

func (w *wrapper) Error() string   { return w.text }
func (w *wrapper) Unwrap() []error { return w.causes }
