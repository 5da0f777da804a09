// Package xss refuses requests that carry active content: markup or URLs that a
// browser would run. It reads the query, forms, multipart fields and file names,
// and JSON, and by default changes nothing.
//
// It is a second line of defence, and does not replace escaping on output.
package xss

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/weft/weft/internal/httpx"
)

// Config says what is filtered. The zero Config refuses active content on every
// path. In a path pattern, * is any text within a segment and ** is any number
// of segments.
type Config struct {
	// Paths limits the filter to these paths and those of Clean. Default: all.
	Paths []string
	// Except lists paths that are never filtered.
	Except []string
	// Clean lists paths for rich text, where an offending value is cleaned instead
	// of refused. The rest of the request stays as it was.
	Clean []string
	// Policy cleans the values. The default removes only what is active.
	Policy Policy
	// ExemptFields names fields that are not checked, with all that is in them.
	// A name matches at any depth and in any letter case.
	ExemptFields []string
	// CheckPasswords ends the exemption of fields with names such as newPassword.
	CheckPasswords bool
}

// A Policy makes HTML safe, as one of bluemonday's does. It is called concurrently.
type Policy interface {
	Sanitize(html string) string
}

// New returns the filter as middleware.
func New(c Config) (func(http.Handler) http.Handler, error) {
	clean, cleanErr := httpx.ParsePaths(c.Clean)
	if len(c.Paths) > 0 {
		c.Paths = slices.Concat(c.Paths, c.Clean)
	}
	selected, pathsErr := httpx.Select(c.Paths, c.Except)
	cleaning, filterErr := newFilter(c)
	if err := cmp.Or(cleanErr, pathsErr, filterErr); err != nil {
		return nil, fmt.Errorf("xss: %w", err)
	}
	return httpx.Bounded(selected.Middleware(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		f := cleaning.refusing()
		if clean.Exempts(r) {
			f.policy, f.cleaned = cleaning.policy, new(int)
		}
		release, err := f.request(r)
		if release != nil {
			defer release()
		}
		if err != nil {
			httpx.Fail(w, r, err)
			return
		}
		next.ServeHTTP(w, r)
	})), nil
}

// newFilter returns the filter for the paths of c.Clean.
func newFilter(c Config) (filter, error) {
	f := filter{policy: c.Policy, checkPasswords: c.CheckPasswords, turns: make(chan struct{}, 2)}
	switch {
	case c.Policy != nil && len(c.Clean) == 0:
		return f, errors.New("the Policy would never be used; list the paths to clean in Clean")
	case c.Policy == nil && len(c.Clean) > 0:
		f.policy = remover{}
	}
	for _, name := range c.ExemptFields {
		if name = strings.TrimSpace(name); name == "" || strings.ContainsAny(name, ".[]*,") {
			return f, fmt.Errorf("%q in ExemptFields is not a field's name; give one plain name, which matches at any depth", name)
		}
		f.exempt = append(f.exempt, []byte(name))
	}
	return f, nil
}
