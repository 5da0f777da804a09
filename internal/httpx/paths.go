package httpx

import (
	"fmt"
	"net/http"
	"path"
	"strings"
)

// Paths is a set of Ant patterns: ? is a character, * is any text within a
// segment, and a segment ** is any number of segments. Routers' wildcards work
// too: {name} and :name are *, and {name...} is **. A path's trailing slash never
// matters.
//
// Routers differ on whether they clean and decode a path, so there are two
// questions, and each errs on the side of filtering.
type Paths struct{ exact, wide [][]string }

// ParsePaths checks and compiles patterns.
func ParsePaths(patterns []string) (Paths, error) {
	var p Paths
	for _, pattern := range patterns {
		pattern = strings.TrimSpace(pattern)
		if !strings.HasPrefix(pattern, "/") || strings.ContainsAny(pattern, `,\`) {
			return Paths{}, fmt.Errorf("%q is not a path pattern; give one that starts with a slash, such as /system/**, and each in a string of its own", pattern)
		}
		exact := compile(pattern)
		wide := compile(strings.ToLower(pattern))
		if strings.HasSuffix(pattern, "/*") {
			wide[len(wide)-1] = "**"
		} else if strings.HasSuffix(pattern, "/") {
			wide = append(wide, "**")
		}
		p.exact, p.wide = append(p.exact, exact), append(p.wide, wide)
	}
	return p, nil
}

func compile(pattern string) []string {
	segments := strings.FieldsFunc(path.Clean(strings.TrimSuffix(pattern, "{$}")), func(r rune) bool { return r == '/' })
	for i, s := range segments {
		switch {
		case s[0] == '{' && strings.HasSuffix(s, "...}"):
			s = "**"
		case s[0] == '{' && s[len(s)-1] == '}', s[0] == ':':
			s = "*"
		}
		segments[i] = strings.ReplaceAll(s, "[", `\[`)
	}
	return segments
}

// Empty reports whether there are no patterns.
func (p Paths) Empty() bool { return len(p.exact) == 0 }

// Covers is for the paths that a filter guards. It reports whether any reading of
// r's path matches, in any letter case. A final /* or / reaches every depth, as
// in a servlet mapping or a ServeMux.
func (p Paths) Covers(r *http.Request) bool {
	sent := strings.ToLower(r.URL.Path)
	cleaned := path.Clean("/" + strings.ReplaceAll(strings.TrimPrefix(sent, "/"), `\`, "/"))
	return matchAny(p.wide, cleaned) || sent != cleaned && matchAny(p.wide, sent) ||
		r.URL.RawPath != "" && matchAny(p.wide, strings.ToLower(r.URL.RawPath))
}

// Exempts is for the paths that a filter spares. It reports whether r's path
// matches and has only one reading.
func (p Paths) Exempts(r *http.Request) bool {
	if p.Empty() {
		return false
	}
	sent := r.URL.Path
	if cleaned := path.Clean(sent); sent != cleaned && sent != cleaned+"/" || strings.Contains(sent, `\`) {
		return false
	}
	return matchAny(p.exact, sent) && (r.URL.RawPath == "" ||
		strings.Count(r.URL.RawPath, "/") == strings.Count(sent, "/") && matchAny(p.exact, r.URL.RawPath))
}

func matchAny(patterns [][]string, name string) bool {
	name = strings.Trim(name, "/")
	for _, pattern := range patterns {
		if match(pattern, name) {
			return true
		}
	}
	return false
}

// match returns only to the latest **, which bounds its work by the product of the lengths.
func match(pattern []string, name string) bool {
	next, afterStars, retry := 0, -1, ""
	for name != "" {
		segment, rest, _ := strings.Cut(name, "/")
		switch {
		case next < len(pattern) && pattern[next] == "**":
			next++
			afterStars, retry = next, name
		case next < len(pattern) && matchSegment(pattern[next], segment):
			next, name = next+1, rest
		case afterStars >= 0:
			_, retry, _ = strings.Cut(retry, "/")
			next, name = afterStars, retry
		default:
			return false
		}
	}
	for next < len(pattern) && pattern[next] == "**" {
		next++
	}
	return next == len(pattern)
}

func matchSegment(pattern, segment string) bool {
	ok, _ := path.Match(pattern, segment) // compile has escaped all that could be malformed
	return ok
}
