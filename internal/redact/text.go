package redact

import (
	"net/url"
	"strings"
	"unicode/utf8"
)

const (
	ellipsis = "…"
	// lookahead is how far past a cut the text is read, to know a secret that spans it.
	lookahead = 512
	maxName   = 96
)

// Clean returns s with U+FFFD for NUL and invalid UTF-8, which databases refuse.
// Past maxBytes it is cut between characters, and ends in "…".
func Clean(s string, maxBytes int) string {
	long := len(s) > maxBytes
	s = strings.ReplaceAll(strings.ToValidUTF8(prefix(s, maxBytes), "\uFFFD"), "\x00", "\uFFFD")
	switch {
	case !long && len(s) <= maxBytes:
		return s
	case maxBytes < len(ellipsis):
		return ""
	default:
		return prefix(s, maxBytes-len(ellipsis)) + ellipsis
	}
}

// prefix returns at most n bytes of s, and no part of a character.
func prefix(s string, n int) string {
	if n >= len(s) {
		return s
	}
	n = max(n, 0)
	for least := max(0, n-utf8.UTFMax+1); n > least && !utf8.RuneStart(s[n]); {
		n--
	}
	return s[:n]
}

// scrub masks the secrets in s, of which about maxBytes are wanted.
func (r *Redactor) scrub(s string, maxBytes int, showRepeats bool) string {
	long := len(s)-lookahead > maxBytes
	if long {
		s = s[:max(maxBytes, 0)+lookahead]
	}
	if !showRepeats {
		s = r.maskKnown(s)
	}
	if s = r.maskShapes(s); !long {
		return s
	}
	return prefix(s, len(s)-lookahead) + ellipsis
}

// maskShapes masks what the text itself shows to be secret.
func (r *Redactor) maskShapes(s string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(s); i++ {
		from, to := r.secretAt(s, i)
		if from >= to {
			continue
		}
		out.WriteString(s[done:from])
		out.WriteString(Mask)
		done, i = to, to-1
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}

// secretAt returns the span of the secret that s[i:] introduces, if any.
func (r *Redactor) secretAt(s string, i int) (from, to int) {
	switch rest := s[i:]; s[i] {
	case ':':
		if n := passwordInURL(s, i); n > 0 {
			return i + 1, i + 1 + n
		}
		return r.namedValue(s, i, ":")
	case '=', '>':
		return r.namedValue(s, i, rest[:1])
	case '%':
		if hasPrefixFold(rest, "%3D") {
			return r.namedValue(s, i, "%3D")
		}
	case "："[0]:
		if strings.HasPrefix(rest, "：") {
			return r.namedValue(s, i, "：")
		}
	case 'B', 'b':
		if hasPrefixFold(rest, "bearer ") {
			from = i + len("bearer ")
			if n := span(s[from:], isTokenByte); n >= 8 {
				return from, from + n
			}
		}
	case 'e':
		if strings.HasPrefix(rest, "eyJ") && (i == 0 || !isLetter(s[i-1])) { // a JSON Web Token
			if head := rest[:min(len(rest), lookahead)]; strings.Contains(head[:span(head, isTokenByte)], ".ey") {
				return i, i + span(rest, isTokenByte)
			}
		}
	case 'P':
		if strings.HasPrefix(rest, "PRIVATE KEY-----") {
			return i + len("PRIVATE KEY-----"), len(s)
		}
	}
	return 0, 0
}

// passwordInURL returns the length of the password that follows the colon at s[i],
// in "scheme://user:password@host" or MySQL's "user:password@tcp(host)".
func passwordInURL(s string, i int) int {
	rest := s[i+1 : min(len(s), i+lookahead)]
	if strings.HasPrefix(rest, "//") || strings.IndexByte(rest, '@') < 0 {
		return 0
	}
	rest = rest[:span(rest, func(c byte) bool { return c > ' ' && c != '"' })]
	if n := max(strings.LastIndex(rest, "@tcp("), strings.LastIndex(rest, "@unix(")); n > 0 {
		return n
	}
	before := s[max(0, i-maxName):i]
	if at := strings.LastIndex(before, "://"); at < 0 || strings.ContainsAny(before[at+3:], "/ ") {
		return 0
	}
	return strings.LastIndexByte(rest, '@')
}

// namedValue returns the span of the value after the separator at s[i], if the
// name before it is that of a secret.
func (r *Redactor) namedValue(s string, i int, separator string) (from, to int) {
	before := strings.TrimRight(s[max(0, i-maxName):i], "\"'\\) \t")
	start := len(before)
	for start > 0 && isNameByte(before[start-1]) {
		start--
	}
	name := before[start:]
	if name == "" || separator == ">" && !strings.HasSuffix(before[:start], "<") {
		return 0, 0
	}
	if decoded, err := url.QueryUnescape(name); err == nil {
		name = decoded
	}
	if !isSecret(name) && !r.Omit.Has(name) {
		return 0, 0
	}
	from = i + len(separator)
	from += span(s[from:], func(c byte) bool { return c == ' ' || c == '\t' || c == '>' })
	skip, n := valueExtent(s[from:], separator)
	if name[len(name)-1] >= utf8.RuneSelf && skip == 0 && separator != ">" && !r.Omit.Has(name) {
		n = span(s[from:from+n], func(c byte) bool { return c < utf8.RuneSelf }) // the sentence goes on in Chinese, and a secret does not
	}
	if from += skip; !r.Omit.Has(name) && n < maxName && isHarmless(name, s[from:from+n]) {
		return 0, 0
	}
	if value := s[from : from+n]; separator == "=" && value != Mask {
		if decoded, err := url.QueryUnescape(value); err == nil {
			r.remember(decoded)
		}
	}
	return from, from + n
}

// valueExtent returns where the value at the head of s starts, and its length.
// In doubt it takes too much.
func valueExtent(s, separator string) (skip, n int) {
	slashes := span(s, func(c byte) bool { return c == '\\' })
	if slashes < len(s) && (s[slashes] == '"' || s[slashes] == '\'') {
		quote := s[:slashes+1]
		for n = len(quote); n < len(s) && !strings.HasPrefix(s[n:], quote); n++ {
			if s[n] == '\\' {
				n++
			}
		}
		return len(quote), min(n, len(s)) - len(quote)
	}
	switch {
	case s != "" && strings.IndexByte("{[(", s[0]) >= 0:
		return 0, len(s)
	case separator == ">":
		if n := strings.Index(s, "</"); n >= 0 {
			return 0, n
		}
		return 0, len(s)
	case (separator == "=" || separator == "%3D") && !hasPrefixFold(s, "bearer ") && !hasPrefixFold(s, "basic "):
		return 0, span(s, func(c byte) bool { return c > ' ' && c != '&' && c != '"' })
	default:
		return 0, span(s, func(c byte) bool { return c != '\n' && c != '\r' })
	}
}

// span returns how many bytes at the head of s are wanted.
func span(s string, wanted func(byte) bool) (n int) {
	for n < len(s) && wanted(s[n]) {
		n++
	}
	return n
}

func hasPrefixFold(s, head string) bool {
	return len(s) >= len(head) && strings.EqualFold(s[:len(head)], head)
}

func isAlphanumeric(c byte) bool { return isLetter(c) || c >= '0' && c <= '9' }

func isTokenByte(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("-._~+/=", c) >= 0 }

func isNameByte(c byte) bool {
	return isAlphanumeric(c) || c >= utf8.RuneSelf || strings.IndexByte("-._[]%+", c) >= 0
}
