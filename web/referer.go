package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
)

// RefererConfig sets up [Referer].
type RefererConfig struct {
	// Paths and Except choose the paths to protect. Default: all.
	Paths, Except []string
	// Hosts may link to them, from any port: example.com is that host alone, and
	// *.example.com is every host below it. List your own too.
	Hosts []string
	// AllowMissing admits requests without a Referer: typed addresses, apps, and
	// pages that choose to send none.
	AllowMissing bool
}

var errReferer error = &weft.Error{Code: weft.Forbidden, Message: httpx.MsgReferer}

// Referer keeps other sites' pages from embedding yours. It is no access control,
// since a program can send any Referer. A refusal has HTTP status 403 under every
// renderer.
func Referer(c RefererConfig) (Middleware, error) {
	selected, pathsErr := httpx.Select(c.Paths, c.Except)
	allowed, hostsErr := parseHosts(c.Hosts)
	if err := errors.Join(pathsErr, hostsErr); err != nil {
		return nil, fmt.Errorf("web: Referer: %w", err)
	}
	return selected.Middleware(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		w.Header().Add("Vary", "Referer") // or a shared cache would serve it to anyone
		if referer := r.Referer(); referer == "" && c.AllowMissing || allowed.admit(referer) {
			next.ServeHTTP(w, r)
		} else {
			Fail(forbidding{w}, r, errReferer)
		}
	}), nil
}

// forbidding overrules a renderer's 200, as no script reads the answer to an <img>.
type forbidding struct{ http.ResponseWriter }

func (w forbidding) WriteHeader(int) { w.ResponseWriter.WriteHeader(http.StatusForbidden) }

// hosts are names, or suffixes that start with a dot.
type hosts []string

func parseHosts(patterns []string) (h hosts, errs error) {
	if len(patterns) == 0 {
		return nil, errors.New("no host is allowed; list at least your own")
	}
	for _, pattern := range patterns {
		host := canonicalHost(strings.Trim(pattern, " []"))
		name := strings.TrimPrefix(host, "*.")
		if _, err := netip.ParseAddr(host); err != nil && (name == "" || name[0] == '.' || strings.ContainsFunc(name, httpx.NotPlain)) {
			errs = errors.Join(errs, fmt.Errorf("%q is not a host; give one such as example.com or *.example.com, in ASCII and without scheme or port", pattern))
		}
		h = append(h, strings.TrimPrefix(host, "*"))
	}
	return h, errs
}

func (h hosts) admit(referer string) bool {
	// Only the origin is parsed, since browsers leave a stray % in a path as it is.
	scheme, rest, _ := strings.Cut(referer, "://")
	if end := strings.IndexAny(rest, `/?#\`); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return false
	}
	host := canonicalHost(u.Hostname())
	return slices.ContainsFunc(h, func(allowed string) bool {
		return host == allowed || allowed[0] == '.' && strings.HasSuffix(host, allowed)
	})
}

func canonicalHost(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }
