package web

import (
	"fmt"
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

// ReadOnlyConfig sets up [ReadOnly].
type ReadOnlyConfig struct {
	// Except are the patterns of paths that still take writes, such as /login.
	Except []string
}

var errReadOnly error = &httpx.Refusal{Code: weft.Forbidden, Message: httpx.MsgReadOnly}

// ReadOnly refuses with 403 every method but GET, HEAD, OPTIONS and TRACE.
func ReadOnly(c ReadOnlyConfig) (Middleware, error) {
	except, err := httpx.ParsePaths(c.Except)
	if err != nil {
		return nil, fmt.Errorf("weft: web: read-only: %w", err)
	}
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if httpx.IsSafe(r.Method) || except.Exempts(r) {
				next.ServeHTTP(w, r)
			} else {
				Fail(w, r, errReadOnly)
			}
		})
	}, nil
}
