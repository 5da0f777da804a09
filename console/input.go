package console

import (
	"net/url"
	"strings"

	"golang.org/x/text/width"

	"github.com/weft/weft"
)

// typed returns a field without the spaces that come with pasting.
func typed(values url.Values, field string) string { return strings.TrimSpace(values.Get(field)) }

// fold removes the differences of letter case and of width.
func fold(text string) string { return strings.ToLower(width.Fold.String(text)) }

// isName reports whether what was typed is the name.
func isName(text, name string) bool { return fold(strings.TrimSpace(text)) == fold(name) }

// choose returns the one option that a field names, or none if the field is empty.
func choose[T any](values url.Values, field string, options []T, name func(T) string) ([]T, error) {
	text := typed(values, field)
	if text == "" {
		return nil, nil
	}
	var known []string
	for _, o := range options {
		if isName(text, name(o)) {
			return []T{o}, nil
		}
		known = append(known, name(o))
	}
	return nil, weft.Errorf(weft.Invalid, "there is no %s %q; give one of %s", field, text, strings.Join(known, ", "))
}
