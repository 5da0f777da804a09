package web

import (
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/limit"
)

// Limit refuses requests past a rule with 429 and Retry-After. Every response
// gets RateLimit headers. If key is not nil, each of its results has a count of
// its own. A rule that counts users goes after the login middleware.
func Limit(app *weft.App, rule limit.Rule, key func(*http.Request) string) (Middleware, error) {
	limiter, err := limit.New(app, rule)
	if err != nil {
		return nil, err
	}
	if key == nil {
		key = func(*http.Request) string { return "" }
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r = reach(r)
			defer removeUploads(r, r.MultipartForm)
			decision, err := limiter.Allow(r.Context(), key(r))
			if err != nil {
				Fail(w, r, err)
				return
			}
			httpx.AddRateLimit(w.Header(), rule.Count, rule.Per, decision)
			next.ServeHTTP(w, r)
		})
	}, nil
}
