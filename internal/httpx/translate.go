package httpx

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// verb matches the verbs of fmt that messages use, and the index that one may have.
var verb = regexp.MustCompile(`%(?:\[([1-9])\])?[dqsvw]`)

// A Translator replaces messages. The zero Translator replaces none.
type Translator struct {
	exact   map[string]string
	formats []format // longest first, as that says the most
}

type format struct {
	english     *regexp.Regexp
	replacement string
}

// newTranslator takes replacements by their English text, or by its format if it holds values.
func newTranslator(messages map[string]string) Translator {
	t := Translator{exact: maps.Clone(messages)}
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, english := range slices.SortedFunc(maps.Keys(messages), longestFirst) {
		if !verb.MatchString(english) || messages[english] == "" {
			continue
		}
		pattern := verb.ReplaceAllStringFunc(regexp.QuoteMeta(strings.ToValidUTF8(english, "")), func(v string) string {
			if v == "%d" {
				return `(-?\d+)`
			}
			return `(.*?)`
		})
		t.formats = append(t.formats, format{regexp.MustCompile(`(?s)^` + pattern + `$`), messages[english]})
	}
	return t
}

// Translate returns the replacement of a message, or the message.
func (t *Translator) Translate(message string) string {
	if replacement := t.exact[message]; replacement != "" {
		return replacement
	}
	for _, f := range t.formats {
		if values := f.english.FindStringSubmatch(message); values != nil {
			return f.fill(values)
		}
	}
	return message
}

// fill takes values that are counted from 1, as fmt counts them.
func (f format) fill(values []string) string {
	at := 0
	return verb.ReplaceAllStringFunc(f.replacement, func(v string) string {
		at++
		if index, err := strconv.Atoi(verb.FindStringSubmatch(v)[1]); err == nil {
			at = index
		}
		if at >= len(values) {
			return v
		}
		return values[at]
	})
}
