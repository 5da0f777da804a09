// Package web is the HTTP edge of a service, as ordinary net/http middleware.
//
//	edge, err := web.New(app, web.Config{TrustedProxies: []string{"10.0.0.0/8"}})
//	server.Handler = edge.Wrap(login(mux))
//
// The stack names the caller, renders every error and panic in one way, and
// filters requests. [Limit], [Dedupe], [Referer] and [ReadOnly] also work alone,
// and on single routes.
//
// # Paths
//
// Each filter's config has Paths, the patterns of the paths that it applies to
// (default: all), and Except, those of the paths that it spares all the same. In a
// pattern, ? is a character, * is any text within a segment, and ** is any number
// of segments.
package web

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/web/xss"
)

// Middleware is the usual shape of net/http middleware.
type Middleware = func(http.Handler) http.Handler

// Config sets up an [Edge]. The zero Config is ready for use.
type Config struct {
	// TrustedProxies are the peers whose ProxyHeader is believed: addresses, CIDR
	// ranges, or "unix" for the peer of a Unix socket. Default: none.
	TrustedProxies []string
	// ProxyHeader is the one header that those proxies set or append to, such as
	// X-Real-IP or Forwarded. Default: X-Forwarded-For.
	ProxyHeader string

	// MaxBodyBytes bounds, in bytes, a body that is held in memory, as JSON and forms
	// are. Default: 4 MiB.
	MaxBodyBytes int64
	// MaxBufferedBytes bounds the bodies that all requests hold in memory at once. Past it
	// a request waits for up to 2s, and then gets 503. Default: 32 MiB.
	MaxBufferedBytes int64
	// MaxUploadBytes bounds any other body that a filter must read, which it does
	// through a temporary file. Default: 256 MiB.
	MaxUploadBytes int64

	// Renderer writes results and errors. Default: [Envelope].
	Renderer Renderer
	// Messages replaces messages, built in or your own, by their English text. One
	// that holds values goes by its format, such as "no user %d". See [Chinese].
	Messages map[string]string
	// Languages has more sets of messages, by their language's tag, such as "zh". A request
	// gets the one that its Accept-Language prefers, and else Messages. Nil is English.
	Languages map[string]map[string]string
	// MapError gives a code to errors of your own types, as [weft.Wrap] does. It
	// returns nil for the rest.
	MapError func(error) error
	// Challenge is the WWW-Authenticate header of a 401 that has none yet.
	// Default: Bearer realm="api".
	Challenge string
	// Observe is called at the end of every request, refused ones included.
	Observe func(*http.Request, Outcome)

	// Limits are asked before a request's body is read, and before anyone has
	// logged in. For single routes and for users, see [Limit].
	Limits []LimitConfig
	// Referer keeps other sites from linking to some paths. Default: off.
	Referer *RefererConfig
	// ReadOnly refuses writes, for a public demo. Default: off.
	ReadOnly *ReadOnlyConfig
	// XSS sets up the filter of active content, which is on for every path by default.
	XSS xss.Config
}

// An Edge is the usual stack of middleware.
type Edge struct {
	policy  httpx.Policy
	budget  httpx.Budget
	proxies httpx.Proxies
	observe func(*http.Request, Outcome)
	filters []Middleware // outermost first
}

var challenge = regexp.MustCompile(`^[\w.+-]+(?:[ ,]\PC*)?$`)

// New returns an Edge. Its error lists all that is wrong with c.
func New(app *weft.App, c Config) (*Edge, error) {
	e := &Edge{observe: c.Observe, budget: httpx.Budget{Limit: c.MaxBufferedBytes}, policy: httpx.Policy{
		MaxBodyBytes: c.MaxBodyBytes, MaxUploadBytes: c.MaxUploadBytes, Challenge: c.Challenge,
		Logger: app.Logger(), MapError: c.MapError,
	}}
	if r := c.Renderer; r != nil {
		e.policy.Success = r.Success
		e.policy.Failure = func(w http.ResponseWriter, p *httpx.Problem) { r.Failure(w, Problem(*p)) }
	}
	var errs, languageErr error
	e.proxies, errs = httpx.ParseProxies(c.TrustedProxies, c.ProxyHeader)
	e.policy.Languages, languageErr = httpx.NewLanguages(c.Messages, c.Languages)
	if errs = errors.Join(errs, languageErr); errs != nil {
		errs = fmt.Errorf("web: %w", errs)
	}
	if min(c.MaxBodyBytes, c.MaxBufferedBytes, c.MaxUploadBytes) < 0 || max(c.MaxBodyBytes, c.MaxBufferedBytes, c.MaxUploadBytes) > 1<<50 {
		errs = errors.Join(errs, errors.New("web: MaxBodyBytes, MaxBufferedBytes or MaxUploadBytes is out of range; give a number of bytes up to 1<<50, or 0 for the default"))
	}
	if c.Challenge != "" && !challenge.MatchString(c.Challenge) {
		errs = errors.Join(errs, fmt.Errorf(`web: Challenge %q is not a challenge; give a scheme and its parameters, such as Basic realm="shop"`, c.Challenge))
	}
	add := func(m Middleware, err error) { e.filters, errs = append(e.filters, m), errors.Join(errs, err) }
	for _, l := range c.Limits {
		if l.Rule.By == limit.User {
			errs = errors.Join(errs, fmt.Errorf("web: limit %q counts users, but nobody has logged in at the edge; put web.Limit after the login middleware", l.Rule.Name))
		}
		add(Limit(app, l))
	}
	if c.Referer != nil {
		add(Referer(*c.Referer))
	}
	if c.ReadOnly != nil {
		add(ReadOnly(*c.ReadOnly))
	}
	add(holdBody, nil)
	add(xss.New(c.XSS))
	if errs != nil {
		return nil, errs
	}
	return e, nil
}

// Wrap puts the stack around a handler. Outermost first, it is: the caller,
// errors and panics, limits, referer, read-only, the body, XSS.
func (e *Edge) Wrap(next http.Handler) http.Handler {
	for _, filter := range slices.Backward(e.filters) {
		next = filter(next)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { e.serve(next, w, r) })
}

// Chinese returns the built-in messages in Simplified Chinese, for
// [Config.Messages]. Its keys are the English ones, and it is yours to change.
func Chinese() map[string]string { return httpx.Chinese() }
