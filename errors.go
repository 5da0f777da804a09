package weft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/internal/notfound"
)

// A Code classifies an error by what its receiver should do about it. A Code
// is itself an error, so errors.Is(err, weft.NotFound) tests for one.
type Code string

// The codes. Each transport maps them to its own statuses in one place.
const (
	Internal        Code = "internal"        // a fault; its detail is for the log only
	Invalid         Code = "invalid"         // the input is wrong
	Unauthenticated Code = "unauthenticated" // nobody is logged in
	Forbidden       Code = "forbidden"       // the caller may not do this
	NotFound        Code = "not_found"       // no such thing exists
	Conflict        Code = "conflict"        // it clashes with other work or with the present state
	TooLarge        Code = "too_large"       // the input is past a limit of size
	RateLimited     Code = "rate_limited"    // too many calls; try later
	Unavailable     Code = "unavailable"     // something that the call needs is down; try later
	Timeout         Code = "timeout"         // the deadline passed
	Canceled        Code = "canceled"        // the caller gave up
)

func (c Code) Error() string { return string(c) }

// IsFault reports whether the code stands for a failure of the service, rather than for
// something that its client did. An unknown code is a fault.
func (c Code) IsFault() bool {
	return !slices.Contains([]Code{"", Invalid, Unauthenticated, Forbidden, NotFound, Conflict, TooLarge, RateLimited, Canceled}, c)
}

// IsFault reports whether err is a failure of the service, by its [Code]. A missing row is not
// a fault, although sql.ErrNoRows and GORM's ErrRecordNotFound have no code.
func IsFault(err error) bool {
	_, coded := errors.AsType[Code](err)
	return CodeOf(err).IsFault() && (coded || !notfound.IsMissingRow(err))
}

// An Error is an error with a code and a message that is fit for clients.
type Error struct {
	Code Code
	// Message may be shown to the client, unless the code is [Internal]. If it is
	// empty, a transport shows its own for the code.
	Message string
	// Cause, if any, is for logs and errors.Is only.
	Cause error
	// Fields are the inputs at fault, which clients are shown.
	Fields []FieldError
	// RetryAfter, if it is positive, is how long a client should wait before it tries again.
	RetryAfter time.Duration
}

// A FieldError says what is wrong with one input.
type FieldError struct {
	// Field is spelt as the client does, such as items[2].name. It is empty for the input as a whole.
	Field string `json:"field"`
	// Message is a whole sentence, such as "name is missing".
	Message string `json:"message"`
}

// BadField returns an [Invalid] error about one input. Join several with [errors.Join].
func BadField(field, message string) error {
	return &Error{Code: Invalid, Message: message, Fields: []FieldError{{field, message}}}
}

// RetryAfter returns how long a client should wait before it tries again. That is the
// RetryAfter of the outermost [*Error] in err's tree, or 0.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.RetryAfter
	}
	return 0
}

// Errorf returns an [*Error] with the formatted message, which clients may see.
// To keep a cause from them, use [Wrap] rather than %w.
func Errorf(code Code, format string, args ...any) error {
	formatted := fmt.Errorf(format, args...)
	coded := &Error{Code: code, Message: formatted.Error()}
	switch formatted.(type) { //nolint:errorlint // asks whether format had a %w
	case interface{ Unwrap() error }, interface{ Unwrap() []error }:
		coded.Cause = formatted
	}
	return coded
}

// Wrap returns an [*Error] whose message is for clients and whose cause is not.
func Wrap(code Code, message string, cause error) error {
	return &Error{Code: code, Message: message, Cause: cause}
}

func (e *Error) Error() string {
	message := e.Message
	if message == "" {
		message = string(e.Code)
	}
	if e.Cause == nil || e.Cause.Error() == message {
		return message
	}
	return message + ": " + e.Cause.Error()
}

// Is reports whether target is an Error with the same code and message. So errors.Is also
// matches an error that was stored, or that has come from another node.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code && other.Message == e.Message
}

// Unwrap returns the code and the cause, so that errors.Is finds both.
func (e *Error) Unwrap() []error {
	if e.Cause == nil {
		return []error{e.Code}
	}
	return []error{e.Code, e.Cause}
}

// CodeOf returns the outermost code in err's tree. Without one, the context's
// errors are [Timeout] and [Canceled], nil is "", and the rest is [Internal].
func CodeOf(err error) Code {
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	switch {
	case err == nil:
		return ""
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout
	case errors.Is(err, context.Canceled):
		return Canceled
	default:
		return Internal
	}
}
