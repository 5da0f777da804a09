package console

import (
	"net/url"
	"strings"
	"time"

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

// parseTime reads a field, which may be empty. A date stands for the start of the
// day that is so many days later.
func parseTime(values url.Values, field string, zone *time.Location, days int) (time.Time, error) {
	text := typed(values, field)
	if text == "" {
		return time.Time{}, nil
	}
	if t, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return t.AddDate(0, 0, days), nil
	}
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if t, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1), zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, weft.Errorf(weft.Invalid, "%s=%q is not a time; write it as 2030-01-31 or 2030-01-31 14:05", field, text)
}
