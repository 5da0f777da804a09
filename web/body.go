package web

import (
	"net/http"

	"github.com/weft/weft/internal/httpx"
)

// Body returns the whole body, which must not be changed, and leaves r.Body at
// its start. A body past [Config.MaxBodyBytes] gives an error that renders as 413.
// An [Edge] has read JSON and forms already; of any other body, call it before
// anything reads r.Body.
func Body(r *http.Request) ([]byte, error) { return httpx.Body(r) }

// holdBody reads JSON and forms, so that no handler starts on one that is too
// large or cut short. Other bodies may be streams.
func holdBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if kind := httpx.KindOf(r); kind == httpx.JSON || kind == httpx.Form {
			if _, err := httpx.Body(r); err != nil {
				Fail(w, r, err)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}
