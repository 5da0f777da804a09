package redact

import (
	"encoding/json"
	"net/url"
	"strings"
)

// Query returns a raw query string without its secrets, and as [Clean] leaves it.
// As in [Redactor.Args], no parameter can hide another.
func (r *Redactor) Query(raw string, maxBytes int) string {
	pairs := strings.Split(prefix(raw, searchBudget), "&")
	labelled := false
	for _, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); isLabel(name) {
			labelled = labelled || isSecret(prefix(unescape(value), maxName))
		}
	}
	for i, pair := range pairs {
		rawName, rawValue, hasValue := strings.Cut(pair, "=")
		name, value := unescape(rawName), unescape(rawValue)
		if hasValue && (isSecret(name) && !isHarmless(name, value) || r.Omit.Has(name) || labelled && isLabelled(name)) {
			r.remember(value)
			pairs[i] = r.maskEscaped(rawName) + "=" + Mask
		} else if pairs[i] = r.maskEscaped(rawName); hasValue {
			pairs[i] += "=" + r.maskEscaped(rawValue)
		}
	}
	for i, pair := range pairs {
		if name, value, _ := strings.Cut(pair, "="); isConfirmation(name) && r.maskKnown(unescape(value)) != unescape(value) {
			pairs[i] = name + "=" + Mask
		}
	}
	return Clean(strings.Join(pairs, "&"), maxBytes)
}

// maskEscaped masks the secrets in a part of a query that holds JSON or a URL.
func (r *Redactor) maskEscaped(raw string) string {
	text := unescape(raw)
	masked := r.maskShapes(text)
	if strings.Contains(text, `":`) && json.Valid([]byte(text)) { // which may label a secret with a field of its own
		if whole := r.Args(json.RawMessage(text), 2*len(text)); strings.Count(whole, Mask) > strings.Count(masked, Mask) {
			masked = whole
		}
	}
	if masked != text {
		return strings.ReplaceAll(url.QueryEscape(masked), url.QueryEscape(Mask), Mask)
	}
	return raw
}

func unescape(raw string) string {
	if text, err := url.QueryUnescape(raw); err == nil {
		return text
	}
	return raw
}
