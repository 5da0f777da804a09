// Package redact describes users' values for logs and audit records: as valid
// JSON or text, bounded, and without secrets.
//
// A secret is known by its name, or by its shape within text. Once seen, its
// value is also masked wherever else it turns up, except in [Redactor.Args] and
// [Redactor.Query].
package redact

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Mask stands for a secret.
const Mask = "***"

const (
	minSecret    = 4        // masking shorter values would garble the text around them
	maxSecrets   = 256      // that one Redactor remembers
	maxPerValue  = 8        // of them from one value, so that a list leaves room for others
	searchBudget = 32 << 10 // bounds the search of a value, in bytes of JSON without its strings
)

// JSON returns v as JSON of at most maxBytes. What is cut is marked with "…".
func JSON(v any, maxBytes int) string { return new(Redactor).JSON(v, maxBytes) }

// Text returns s without secrets, and as [Clean] leaves it.
func Text(s string, maxBytes int) string { return new(Redactor).Text(s, maxBytes) }

// A Redactor describes the values of one call, and remembers their secrets. The
// zero Redactor is ready for use, by one goroutine at a time.
type Redactor struct {
	// Omit names the members to leave out, at any depth.
	Omit Names

	secrets []string // longest first
}

// JSON is the function [JSON], with known secrets masked too.
func (r *Redactor) JSON(v any, maxBytes int) string { return r.encode(v, maxBytes, false) }

// Args is [Redactor.JSON] for what a client has sent. A value is not masked for
// being equal to a secret, or the client could hide any by sending it as a token
// too. Only a member with a name such as "confirm" is.
func (r *Redactor) Args(v any, maxBytes int) string { return r.encode(v, maxBytes, true) }

func (r *Redactor) encode(v any, maxBytes int, showRepeats bool) string {
	write, known := rootOf(v), len(r.secrets)
	e := &encoder{Redactor: r, buf: make([]byte, 0, 128), showRepeats: showRepeats}
	e.document(write, maxBytes)
	if e.cut {
		r.search(write)
	}
	if len(r.secrets) > known && (!showRepeats || e.confirms) { // an earlier member may repeat a secret
		e.document(write, maxBytes)
	}
	return string(e.buf)
}

// Learn remembers the secrets in v without describing it.
func (r *Redactor) Learn(v any) { r.search(rootOf(v)) }

// LearnShared is [Redactor.Learn] for a value that its owner may guard with a lock. It calls no
// method and reads no map, since a write to that at the same time would end the process.
func (r *Redactor) LearnShared(v any) {
	e := &encoder{Redactor: r, searching: true, shared: true}
	e.document(rootOf(v), searchBudget)
}

func (r *Redactor) search(write root) {
	e := &encoder{Redactor: r, searching: true}
	e.document(write, searchBudget)
}

// Text is the function [Text], with known secrets masked too.
func (r *Redactor) Text(s string, maxBytes int) string {
	return Clean(r.scrub(s, maxBytes, false), maxBytes)
}

// remember notes a secret, also as %q and a URL would spell it.
func (r *Redactor) remember(secret string) {
	if len(secret) < minSecret || slices.Contains(r.secrets, secret) {
		return
	}
	spellings := []string{secret}
	if len(secret) <= lookahead {
		quoted := strconv.Quote(secret)
		spellings = append(spellings, quoted[1:len(quoted)-1], url.QueryEscape(secret))
	}
	for _, s := range slices.Compact(spellings) {
		if len(r.secrets) < maxSecrets {
			at, _ := slices.BinarySearchFunc(r.secrets, s, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
			r.secrets = slices.Insert(r.secrets, at, s)
		}
	}
}

// maskKnown finds a secret by its head, so that it is masked even if cut short.
func (r *Redactor) maskKnown(s string) string {
	for _, secret := range r.secrets {
		head := secret[:min(len(secret), 32)]
		var out strings.Builder
		for at := strings.Index(s, head); at >= 0; at = strings.Index(s, head) {
			n := len(head)
			for n < len(secret) && at+n < len(s) && s[at+n] == secret[n] {
				n++
			}
			out.WriteString(s[:at])
			out.WriteString(Mask)
			s = s[at+n:]
		}
		if out.Len() > 0 {
			s = out.String() + s
		}
	}
	return s
}

// ignorePanic runs users' code, and ends a panic in it.
func ignorePanic(work func()) {
	defer func() { _ = recover() }()
	work()
}
