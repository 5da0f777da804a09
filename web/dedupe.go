package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

const (
	defaultWithin     = 5 * time.Second
	defaultRetention  = 24 * time.Hour
	maxIdempotencyKey = 255
)

// DedupeConfig sets up [Dedupe].
type DedupeConfig struct {
	// Within is how long a success refuses its duplicates. Default: 5s.
	Within time.Duration
	// Retention is how long the response to an Idempotency-Key is kept. Default: 24h.
	Retention time.Duration
	// Transactional promises that the handlers do nothing before their transaction. New
	// requests are then served while the store is down, and not refused.
	Transactional bool
	// Paths and Except choose the requests to guard. Default: all.
	Paths, Except []string
}

// Dedupe refuses with 409 a request whose caller, method, path, query and body are
// those of one that is running or has just succeeded. A status of 400 or more, an
// error or a panic is a failure, which can be retried at once unless it has written
// something. GET, HEAD, OPTIONS and TRACE are not checked.
//
// A request with an Idempotency-Key is known by that key instead. Its handler runs
// on if the client hangs up, and a retry gets the stored response, or 409 if that
// is over 1 MiB. A different request with the same key gets 422.
//
// It goes after the login middleware. Anonymous clients are told apart by
// address, credentials and user agent.
func Dedupe(app *weft.App, c DedupeConfig) (Middleware, error) {
	if c.Within < 0 || c.Retention < 0 {
		return nil, errors.New("web: Dedupe: Within or Retention is negative; give a positive duration, or 0 for the default")
	}
	selected, pathsErr := httpx.Select(c.Paths, c.Except)
	plain, plainErr := newGuard(app, "within", cmp.Or(c.Within, defaultWithin), c.Transactional)
	keyed, keyedErr := newGuard(app, "retention", cmp.Or(c.Retention, defaultRetention), c.Transactional)
	if err := errors.Join(pathsErr, cmp.Or(plainErr, keyedErr)); err != nil {
		return nil, fmt.Errorf("web: Dedupe: %w", err)
	}
	return httpx.Bounded(selected.Middleware(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if httpx.IsSafe(r.Method) {
			next.ServeHTTP(w, r)
			return
		}
		outer := r
		r = reach(r)
		defer func() { httpx.HandBack(r, outer, r.MultipartForm) }()
		switch key, err := idempotencyKey(r); {
		case err != nil:
			Fail(w, r, err)
		case key == "":
			plain.serve(next, w, r, "")
		default:
			keyed.serve(next, w, r, key)
		}
	})), nil
}

// quotedKey matches a string of RFC 9651, whose parameters are no part of it.
var quotedKey = regexp.MustCompile(`^"((?:[^"\\]|\\.)*)"(?:;.*)?$`)

// idempotencyKey takes the draft's quoted string, or the bare one that most clients send.
func idempotencyKey(r *http.Request) (string, error) {
	values := r.Header["Idempotency-Key"]
	if len(values) == 0 {
		return "", nil
	}
	key := values[0]
	if quoted := quotedKey.FindStringSubmatch(key); quoted != nil {
		key = quoted[1]
	}
	if len(values) > 1 || key == "" || len(key) > maxIdempotencyKey || strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", &httpx.Refusal{Code: weft.Invalid, Message: httpx.MsgBadKey, Field: "Idempotency-Key"}
	}
	return key, nil
}
