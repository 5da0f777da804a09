package web

import (
	"fmt"
	"net/http"
	"reflect"

	"github.com/weft/weft/internal/httpx"
)

// Handle makes a handler of a function that returns a result or an error. One
// with nothing to return can return struct{}.
func Handle[T any](fn func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, outer *http.Request) {
		r := withPathValues(reach(outer))
		defer httpx.HandBack(r, outer, r.MultipartForm)
		if result, err := fn(r); err != nil {
			Fail(w, r, err)
		} else {
			Respond(w, r, http.StatusOK, result)
		}
	}
}

// Respond renders a result, for handlers that choose their status or headers.
func Respond[T any](w http.ResponseWriter, r *http.Request, status int, result T) {
	policy := httpx.PolicyOf(reach(r))
	message, data := httpx.MsgOK, any(result)
	if v := reflect.ValueOf(data); data == (struct{}{}) || v.Kind() == reflect.Pointer && v.IsNil() {
		data = nil
	} else if p, ok := data.(paged); ok {
		message, data = httpx.MsgListed, p.page(data)
	}
	render := policy.Success
	if render == nil {
		render = Envelope{}.Success
	}
	if err := render(w, status, policy.Languages.Answering(w, r).Translate(message), data); err != nil {
		Fail(w, r, fmt.Errorf("web: rendering %T: %v", result, err)) //nolint:errorlint // a fault, whatever code err has
	}
}

// Fail renders an error. A client sees the message of a [weft.Error], unless its
// code is Internal; any other error is a 500 whose detail goes to the log only.
// Inside an [Edge], a response that has begun is aborted instead.
func Fail(w http.ResponseWriter, r *http.Request, err error) { httpx.Fail(w, r, err) }
