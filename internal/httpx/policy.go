package httpx

import (
	"cmp"
	"log/slog"
	"net/http"
)

const (
	defaultMaxBody   = 4 << 20
	defaultMaxUpload = 256 << 20
	// RFC 6750 wants at least one parameter after the scheme.
	defaultChallenge = `Bearer realm="api"`
)

// A Policy is a stack's settings. The zero Policy has the defaults.
type Policy struct {
	Languages Languages

	MaxBodyBytes   int64  // of a body that is held in memory
	MaxUploadBytes int64  // of a body that is spooled
	Challenge      string // of a 401
	Logger         *slog.Logger
	MapError       func(error) error
	Failure        func(http.ResponseWriter, *Problem)
	Success        func(w http.ResponseWriter, status int, message string, data any) error
}

// PolicyOf returns the policy that r is served under.
func PolicyOf(r *http.Request) *Policy {
	if x := From(r.Context()); x != nil {
		return x.Policy
	}
	return &Policy{}
}

// Log returns the logger.
func (p *Policy) Log() *slog.Logger { return cmp.Or(p.Logger, slog.Default()) }

// MaxBodyBytes returns how many bytes of r's body may be held in memory.
func MaxBodyBytes(r *http.Request) int64 { return cmp.Or(PolicyOf(r).MaxBodyBytes, defaultMaxBody) }

// Challenge gives a 401 the header that RFC 9110 requires, unless it has one.
func Challenge(h http.Header, r *http.Request) {
	if h.Get("Www-Authenticate") == "" {
		h.Set("Www-Authenticate", cmp.Or(PolicyOf(r).Challenge, defaultChallenge))
	}
}
