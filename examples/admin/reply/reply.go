// Package reply writes the service's JSON envelope.
package reply

import (
	"encoding/json"
	"log/slog"
	"net/http"
)

type envelope[T any] struct {
	Code int    `json:"code"`
	Msg  string `json:"msg"`
	Data T      `json:"data"`
}

// Handler answers with what handle returns. An error's text goes only to the log.
func Handler[T any](logger *slog.Logger, handle func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := envelope[*T]{Code: http.StatusOK, Msg: "ok"}
		if data, err := handle(r); err != nil {
			logger.ErrorContext(r.Context(), "request failed", "route", r.Pattern, "error", err)
			body.Code, body.Msg = http.StatusInternalServerError, "internal error"
		} else {
			body.Data = &data
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(body.Code)
		if err := json.NewEncoder(w).Encode(body); err != nil {
			logger.WarnContext(r.Context(), "reply not sent", "route", r.Pattern, "error", err)
		}
	})
}
