package console

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/redact"
)

const maxSubject = 160 // bytes

// subjectOf says what a record acted on: its arguments, as in "id=7 name=ann", or else its
// path. The parts that a search has found come first, even those of the result.
func subjectOf(r *audit.Record, q audit.Query) string {
	parts := valuesOf(r.Args)
	if len(parts) == 0 && r.Path != "" {
		parts = []string{r.HTTPMethod + " " + r.Path}
	}
	if q.Text != "" {
		hasText := q.TextFilter()
		misses := func(part string) bool { return !hasText(&audit.Record{Title: part}) }
		found := slices.DeleteFunc(slices.Concat(parts, valuesOf(r.Result), []string{r.RequestID}), misses)
		parts = slices.Concat(found, slices.DeleteFunc(parts, func(part string) bool { return !misses(part) }))
	}
	return redact.Clean(strings.Join(slices.Compact(parts), " "), maxSubject)
}

// valuesOf returns the values in JSON that are not empty, in order, each after the name of its member.
func valuesOf(data string) (parts []string) {
	in := json.NewDecoder(strings.NewReader(data))
	in.UseNumber()
	var read func(prefix string) bool
	read = func(prefix string) bool {
		token, err := in.Token()
		delimiter, nested := token.(json.Delim)
		if !nested {
			if token != nil && token != "" {
				parts = append(parts, prefix+fmt.Sprint(token))
			}
			return err == nil
		}
		for in.More() {
			if delimiter == '{' {
				name, _ := in.Token() // the next read fails too
				prefix = fmt.Sprint(name, "=")
			}
			if !read(prefix) {
				return false
			}
		}
		_, err = in.Token()
		return err == nil
	}
	read("")
	return parts
}
