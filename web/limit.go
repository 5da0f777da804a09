package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/limit"
)

// LimitConfig sets up [Limit].
type LimitConfig struct {
	// Rule is required. One that counts users goes after the login middleware.
	Rule limit.Rule
	// Key, if set, gives each of its results a count of its own.
	Key func(*http.Request) string
	// Paths and Except choose the requests that count. Default: all.
	Paths, Except []string
}

// Limit refuses requests past a rule with 429 and Retry-After. The response to
// each request that counts gets RateLimit headers.
func Limit(app *weft.App, c LimitConfig) (Middleware, error) {
	limiter, ruleErr := limit.New(app, c.Rule)
	selected, pathsErr := httpx.Select(c.Paths, c.Except)
	if err := errors.Join(ruleErr, pathsErr); err != nil {
		return nil, fmt.Errorf("web: Limit: %w", err)
	}
	if c.Key == nil {
		c.Key = func(*http.Request) string { return "" }
	}
	return selected.Middleware(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		inner := reach(r)
		defer httpx.HandBack(inner, r, r.MultipartForm)
		key := c.Key(inner)
		// A browser's preflights have a count of their own. Past it they are ordinary requests,
		// since a handler may take any method.
		if isPreflight(r) {
			if _, err := limiter.Allow(inner.Context(), "\x00preflight"+key); err == nil {
				next.ServeHTTP(w, inner)
				return
			}
		}
		decision, err := limiter.Allow(inner.Context(), key)
		if err != nil {
			Fail(w, inner, err)
			return
		}
		httpx.AddRateLimit(w.Header(), c.Rule.Name, c.Rule.Count, c.Rule.Per, decision)
		next.ServeHTTP(w, inner)
	}), nil
}

func isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && r.ContentLength == 0 && r.Header.Get("Origin") != "" && r.Header.Get("Access-Control-Request-Method") != ""
}
