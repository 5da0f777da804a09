package web

import (
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

// A Problem is all that a client may be told of an error.
type Problem struct {
	Status    int // the true HTTP status
	Code      weft.Code
	Message   string
	Generic   bool   // the message says no more than the code does
	Login     bool   // it is a 401 that refuses an attempt to log in
	Field     string // the input at fault, if that is known
	RequestID string
	// Fields are all the inputs at fault. Field is the first, and Message joins their messages.
	Fields []weft.FieldError
}

// A Renderer gives responses their shape.
type Renderer interface {
	// Success writes a result; data is nil if there is none, and an [AnyPage] for a
	// [Page]. If it returns an error, it has written nothing.
	Success(w http.ResponseWriter, status int, message string, data any) error
	// Failure writes an error.
	Failure(w http.ResponseWriter, p Problem)
}

// Envelope renders {code,msg,data}, with the true status in HTTP and in code.
type Envelope struct{}

// Success implements [Renderer].
func (Envelope) Success(w http.ResponseWriter, status int, message string, data any) error {
	return httpx.WriteJSON(w, status, httpx.TypeJSON, envelope{status, message, data})
}

type envelope struct {
	Code int    `json:"code"`
	Msg  string `json:"msg"`
	Data any    `json:"data,omitempty"`
}

// Failure implements [Renderer].
func (Envelope) Failure(w http.ResponseWriter, p Problem) {
	httpx.WriteProblem(w, (*httpx.Problem)(&p))
}

// ProblemJSON renders results bare, and errors as RFC 9457 has them.
type ProblemJSON struct{}

// Success implements [Renderer]. A 200 without data becomes a 204.
func (ProblemJSON) Success(w http.ResponseWriter, status int, _ string, data any) error {
	if data != nil {
		return httpx.WriteJSON(w, status, httpx.TypeJSON, data)
	}
	if status == http.StatusOK {
		status = http.StatusNoContent
	}
	w.WriteHeader(status)
	return nil
}

// Failure implements [Renderer].
func (ProblemJSON) Failure(w http.ResponseWriter, p Problem) {
	_ = httpx.WriteJSON(w, p.Status, "application/problem+json", struct { // always encodes
		Type      string            `json:"type"`
		Title     string            `json:"title,omitempty"`
		Status    int               `json:"status"`
		Detail    string            `json:"detail"`
		Code      weft.Code         `json:"code"`
		Field     string            `json:"field,omitempty"`
		Fields    []weft.FieldError `json:"fields,omitempty"`
		RequestID string            `json:"requestId,omitempty"`
	}{"about:blank", http.StatusText(p.Status), p.Status, p.Message, p.Code, p.Field, p.Fields, p.RequestID})
}
