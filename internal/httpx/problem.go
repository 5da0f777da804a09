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

// field is the client's own text, and RuoYi's client shows messages as HTML.
func (e *Refusal) field() string {
	const maxField = 200
	return strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`<>&"'`, r) {
			return '?'
		}
		return r
	}, strings.ToValidUTF8(e.Field[:min(len(e.Field), maxField)], ""))
}

// describe is the one mapping of errors. The outermost code decides, and only
// the message that goes with that code is shown.
func (p *Policy) describe(err error) *Problem {
	if p.MapError != nil {
		if mapped := p.MapError(err); mapped != nil {
			err = mapped
		}
	}
	if tooLong, ok := errors.AsType[*http.MaxBytesError](err); ok && weft.CodeOf(err) == weft.Internal {
		err = TooLarge(tooLong.Limit)
	}
	code := weft.CodeOf(err)
	answer, known := answers[code]
	if !known { // an unknown code, or none, is a fault too
		return &Problem{Status: http.StatusInternalServerError, Code: weft.Internal, Message: p.Translate(MsgInternal), Generic: true}
	}
	status, message := answer.status, answer.message
	problem := &Problem{Status: status, Code: code, Message: p.Translate(message), Generic: true}
	switch e := outermost(err).(type) { //nolint:errorlint // outermost has unwrapped it
	case *Refusal:
		problem.Status, problem.Message, problem.Field = cmp.Or(e.Status, status), e.fill(p.Translate(e.Message)), e.field()
		problem.Generic = e.Message == message
	case *weft.Error:
		text := cmp.Or(e.Message, message)
		problem.Message, problem.Generic = p.Translate(text), text == message
		if e.Is(dedupe.ErrKeyReused) {
			problem.Status = http.StatusUnprocessableEntity
		}
	}
	return problem
}

// outermost returns the first error in err's tree that has a code.
func outermost(err error) error {
	switch e := err.(type) { //nolint:errorlint // this is the walk
	case *Refusal, *weft.Error, weft.Code:
		return err
	case interface{ Unwrap() error }:
		return outermost(e.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			if found := outermost(inner); found != nil {
				return found
			}
		}
	}
	return nil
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
