package console

import (
	"net/url"
	"strings"

	"github.com/weft/weft"
)

// typed returns a field without the spaces that come with pasting.
func typed(values url.Values, field string) string { return strings.TrimSpace(values.Get(field)) }

// choose returns the one option that a field names, or none if the field is empty.
func choose[T any](values url.Values, field string, options []T, name func(T) string) ([]T, error) {
	text := typed(values, field)
	if text == "" {
		return nil, nil
	}
	var names []string
	for _, o := range options {
		if strings.EqualFold(name(o), text) {
			return []T{o}, nil
		}
		names = append(names, name(o))
	}
	return nil, weft.Errorf(weft.Invalid, "there is no %s %q; give one of %s", field, text, strings.Join(names, ", "))
}
