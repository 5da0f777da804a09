package httpx

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
)

// A Problem is all that a client is told of an error.
type Problem struct {
	Status    int
	Code      weft.Code
	Message   string
	Generic   bool
	Login     bool
	Field     string
	RequestID string
	Fields    []weft.FieldError
}

// A Refusal is an error that says more than a [weft.Error] can.
type Refusal struct {
	Code    weft.Code
	Status  int    // default: the code's
	Message string // one of messages.go, in which {field} and {limit} are filled in
	Field   string // as the client spells it, such as items[2].name
	Limit   int64
	Cause   error // for the log
}

// BadField returns a 400 that names a field.
func BadField(message, field string) error {
	return &Refusal{Code: weft.Invalid, Message: message, Field: field}
}

func (e *Refusal) Error() string {
	if e.Cause != nil {
		return e.fill(e.Message) + ": " + e.Cause.Error()
	}
	return e.fill(e.Message)
}

// Unwrap returns the code and the cause.
func (e *Refusal) Unwrap() []error { return (&weft.Error{Code: e.Code, Cause: e.Cause}).Unwrap() }

func (e *Refusal) fill(message string) string {
	return strings.NewReplacer("{field}", e.field(), "{limit}", strconv.FormatInt(e.Limit, 10)).Replace(message)
}

func (e *Refusal) field() string { return plainField(e.Field) }

// plainField makes a field's name safe to show. It is the client's own text, and RuoYi's client shows
// messages as HTML.
func plainField(field string) string {
	const maxField = 200
	return strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`<>&"'`, r) {
			return '?'
		}
		return r
	}, strings.ToValidUTF8(field[:min(len(field), maxField)], ""))
}

// Map applies the setting MapError, which may be nil.
func Map(mapError func(error) error, err error) error {
	if mapError != nil {
		if mapped := mapError(err); mapped != nil {
			err = mapped
		}
	}
	if tooLong, ok := errors.AsType[*http.MaxBytesError](err); ok && weft.CodeOf(err) == weft.Internal {
		return TooLarge(tooLong.Limit)
	}
	return err
}

// ProblemOf returns what a client is told of err. The outermost code decides, and only the message
// that goes with that code is shown.
func ProblemOf(err error, t *Translator) *Problem {
	code := weft.CodeOf(err)
	answer, known := answers[code]
	if !known { // an unknown code, or none, is a fault too
		return &Problem{Status: http.StatusInternalServerError, Code: weft.Internal, Message: t.Translate(MsgInternal), Generic: true}
	}
	status, message := answer.status, answer.message
	problem := &Problem{Status: status, Code: code, Message: t.Translate(message), Generic: true}
	all := outermost(nil, err)
	switch e := cmp.Or(all...).(type) { //nolint:errorlint // outermost has unwrapped it
	case *Refusal:
		problem.Status, problem.Message = cmp.Or(e.Status, status), e.fill(t.Translate(e.Message))
		problem.Generic = e.Message == message
	case *weft.Error:
		text := cmp.Or(e.Message, message)
		problem.Message, problem.Generic = t.Translate(text), text == message
		if e.Is(dedupe.ErrKeyReused) {
			problem.Status = http.StatusUnprocessableEntity
		}
	}
	for _, e := range all {
		if weft.CodeOf(e) == code {
			problem.addFields(e, t)
		}
	}
	problem.summarize()
	return problem
}

func (p *Problem) addFields(err error, t *Translator) {
	const maxFields = 100
	switch e := err.(type) { //nolint:errorlint // outermost has unwrapped it
	case *Refusal:
		if e.Field != "" && len(p.Fields) < maxFields {
			p.Fields = append(p.Fields, weft.FieldError{Field: e.field(), Message: e.fill(t.Translate(e.Message))})
		}
	case *weft.Error:
		for _, f := range e.Fields[:min(len(e.Fields), maxFields-len(p.Fields))] {
			plain := plainField(f.Field)
			p.Fields = append(p.Fields, weft.FieldError{Field: plain, Message: t.Translate(strings.ReplaceAll(f.Message, f.Field, plain))})
		}
	}
}

// summarize puts the fields' messages in the one that every client shows.
func (p *Problem) summarize() {
	const maxMessages = 10
	var messages []string
	for _, f := range p.Fields {
		if p.Field = cmp.Or(p.Field, f.Field); f.Message != "" {
			messages = append(messages, f.Message)
		}
	}
	if len(messages) > maxMessages {
		messages = append(messages[:maxMessages], "…")
	}
	if messages != nil {
		p.Message, p.Generic = strings.Join(messages, "; "), false
	}
}

// outermost appends the errors in err's tree that have a code, and lie within no other such.
func outermost(found []error, err error) []error {
	switch e := err.(type) { //nolint:errorlint // this is the walk
	case *Refusal, *weft.Error, weft.Code:
		return append(found, err)
	case interface{ Unwrap() error }:
		return outermost(found, e.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			found = outermost(found, inner)
		}
	}
	return found
}

// statusClientClosed is nginx's status for a client that has gone.
const statusClientClosed = 499

// StatusOf returns the status of err's code, or 200 for nil.
func StatusOf(err error) int {
	if err == nil {
		return http.StatusOK
	}
	return cmp.Or(answers[weft.CodeOf(err)].status, http.StatusInternalServerError)
}

// answers has the status and the generic message of each code but Internal.
var answers = map[weft.Code]struct {
	status  int
	message string
}{
	weft.Invalid:         {http.StatusBadRequest, MsgInvalid},
	weft.Unauthenticated: {http.StatusUnauthorized, MsgUnauthenticated},
	weft.Forbidden:       {http.StatusForbidden, MsgForbidden},
	weft.NotFound:        {http.StatusNotFound, MsgNotFound},
	weft.Conflict:        {http.StatusConflict, MsgConflict},
	weft.TooLarge:        {http.StatusRequestEntityTooLarge, MsgTooLarge},
	weft.RateLimited:     {http.StatusTooManyRequests, MsgRateLimited},
	weft.Unavailable:     {http.StatusServiceUnavailable, MsgUnavailable},
	weft.Timeout:         {http.StatusGatewayTimeout, MsgTimeout},
	weft.Canceled:        {statusClientClosed, MsgCanceled},
}
