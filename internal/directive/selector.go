package directive

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft"
)

// A selector is the value of on=, such as "List*|Get*|!GetSecret". The empty one
// selects every method.
type selector string

func (s selector) matches(method string) bool {
	return s == "" || weft.OnMethod(string(s))(weft.Info{Name: method})
}

// names reports whether the selector has the method's very name.
func (s selector) names(method string) bool { return slices.Contains(s.patterns(), method) }

// patterns returns the selector's patterns, without any "!".
func (s selector) patterns() (patterns []string) {
	for pattern := range strings.SplitSeq(string(s), "|") {
		patterns = append(patterns, strings.TrimPrefix(strings.TrimSpace(pattern), "!"))
	}
	return patterns
}

// isPattern reports whether the text could match the name of an exported method.
func isPattern(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return text != "" && !unicode.IsLower(first) && !strings.ContainsFunc(text, func(r rune) bool { return !isWordRune(r) && r != '*' && r != '?' })
}

// unmatched returns the patterns that match none of the methods.
func unmatched(patterns, methods []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		return slices.ContainsFunc(methods, selector(pattern).matches)
	})
}
