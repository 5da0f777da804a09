// Package markup tells whether a text is active content: whether a browser would
// run, load or restyle something if the text were written, unescaped, into the
// body of a page or used as a link.
package markup

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// Active reports whether text is active content. Its cost is linear, and text
// without a tag or a script-bearing scheme costs one scan and no allocation.
func Active(text []byte) bool {
	if RunsAsLink(text) {
		return true
	}
	first := firstTag(text)
	return first >= 0 && (leavesRawText(text[first:]) || hasActiveTag(text[first:]))
}

// firstTag returns the index of the first < that does not stay text, or -1.
func firstTag(text []byte) int {
	for at := 0; ; {
		i := bytes.IndexByte(text[at:], '<')
		if at += i + 1; i < 0 || at == len(text) {
			return -1
		}
		if c := text[at]; isLetter(c) || c == '/' || c == '!' || c == '?' {
			return at - 1
		}
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// rawText lists the elements whose content is not read as tags. With these, svg
// and math refused, a tokenizer alone sees the tags that a browser would.
const rawText = "script|style|iframe|noscript|noembed|noframes|textarea|title|xmp|plaintext"

var (
	alwaysActive = setOf(rawText + "|svg|math")
	// Without attributes these do nothing, so that List<Object> is only text.
	activeWithAttributes = setOf("object|embed|applet|param|frame|frameset|fencedframe|portal|link|meta|base|form")

	activeAttributes = setOf("srcdoc|formaction")
	linkAttributes   = setOf("href|xlink:href|src|action|data|poster|background|cite|ping|lowsrc|dynsrc")
	// Any other name that starts with "on" counts as a handler, as browsers keep adding events.
	notHandlers = setOf("on|one|ones|once|only|online|onto")

	rawTextEnd = regexp.MustCompile(`(?i)</(?:` + rawText + `)(?:[\t\n\f\r />]|$)`)
	// An inline style may colour its own element, but not load, run or cover the
	// page. A backslash could spell any of those.
	activeStyle = regexp.MustCompile(`(?i)\\|url\(|image-set\(|expression|@import|-moz-binding|(?:^|[^-\w])(?:behavior|position)\b`)
)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.SplitSeq(names, "|") {
		set[name] = true
	}
	return set
}

// leavesRawText reports whether text would end a script, a textarea or the like
// that it was written into, where quotes and comments hide nothing.
func leavesRawText(text []byte) bool { return rawTextEnd.Match(text) }

// restOfPage closes a tag that the text leaves open, in whatever state, as the
// page around it would.
const restOfPage = ` x"'>`

func hasActiveTag(text []byte) bool {
	tokens := html.NewTokenizer(io.MultiReader(bytes.NewReader(text), strings.NewReader(restOfPage)))
	for {
		switch tokens.Next() {
		case html.ErrorToken:
			return false
		case html.StartTagToken, html.SelfClosingTagToken:
			name, more := tokens.TagName()
			if alwaysActive[string(name)] || more && activeWithAttributes[string(name)] {
				return true
			}
			for more {
				var value []byte
				if name, value, more = tokens.TagAttr(); isActiveAttribute(name, value) {
					return true
				}
			}
		}
	}
}

func isActiveAttribute(name, value []byte) bool {
	switch {
	case len(value) == 0:
		return false
	case bytes.HasPrefix(name, []byte("on")):
		return !notHandlers[string(name)]
	case string(name) == "style":
		return activeStyle.Match(value)
	case linkAttributes[string(name)]:
		scheme, rest := splitURL(value)
		return scriptSchemes[scheme] || scheme == "data" && isDocument(rest)
	default:
		return activeAttributes[string(name)] || RunsAsLink(value)
	}
}
