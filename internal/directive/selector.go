package directive

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A selector is a parsed on= value.
type selector struct {
	include, exclude []string
}

// parseSelector parses patterns such as "List*|Get*|!GetSecret".
func parseSelector(value string) (*selector, error) {
	s := new(selector)
	for pattern := range strings.SplitSeq(value, "|") {
		pattern, negated := strings.CutPrefix(strings.TrimSpace(pattern), "!")
		first, _ := utf8.DecodeRuneInString(pattern)
		if pattern == "" || unicode.IsLower(first) || strings.ContainsFunc(pattern, func(r rune) bool { return !isWordRune(r) && r != '*' && r != '?' }) {
			return nil, fmt.Errorf("%q is not a pattern of method names", pattern)
		}
		if negated {
			s.exclude = append(s.exclude, pattern)
		} else {
			s.include = append(s.include, pattern)
		}
	}
	return s, nil
}

func (s *selector) matches(method string) bool {
	if s == nil {
		return true
	}
	match := func(pattern string) bool { return matchPattern(pattern, method) }
	return (len(s.include) == 0 || slices.ContainsFunc(s.include, match)) && !slices.ContainsFunc(s.exclude, match)
}

func matchPattern(pattern, method string) bool {
	ok, _ := path.Match(pattern, method) // parseSelector admits no malformed pattern
	return ok
}

func (s *selector) patterns() []string {
	if s == nil {
		return nil
	}
	return slices.Concat(s.include, s.exclude)
}

// unmatched returns the patterns that match none of the methods.
func unmatched(patterns, methods []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		return slices.ContainsFunc(methods, func(method string) bool { return matchPattern(pattern, method) })
	})
}
