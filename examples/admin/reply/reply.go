// Package reply writes the service's JSON envelope.
package reply

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"

	"github.com/weft/weft"
)

type envelope struct {
	Code int    `json:"code"`
	Msg  string `json:"msg"`
	Data any    `json:"data"`
}

var statuses = map[weft.Code]int{
	weft.Invalid:         http.StatusBadRequest,
	weft.Unauthenticated: http.StatusUnauthorized,
	weft.Forbidden:       http.StatusForbidden,
	weft.NotFound:        http.StatusNotFound,
}

// Handler answers with what handle returns. A fault's text goes only to the log.
func Handler(logger *slog.Logger, handle func(*http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, err := handle(r)
		body := envelope{http.StatusOK, "ok", data}
		if coded, ok := errors.AsType[*weft.Error](err); ok && statuses[coded.Code] != 0 {
			body = envelope{Code: statuses[coded.Code], Msg: coded.Message}
		} else if err != nil {
			logger.ErrorContext(r.Context(), "request failed", "route", r.Pattern, "error", err)
			body = envelope{Code: http.StatusInternalServerError, Msg: "internal error"}
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(body.Code)
		if err := json.NewEncoder(w).Encode(body); err != nil {
			logger.WarnContext(r.Context(), "reply not sent", "route", r.Pattern, "error", err)
		}
	})
}
