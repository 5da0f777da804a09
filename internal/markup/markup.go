// Package markup tells whether a text is active content: whether a browser would
// run, load or restyle something if the text were written, unescaped, into the
// body of a page or used as a link.
package markup

import (
	"bytes"
	"regexp"
	"slices"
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
	return first >= 0 && (leavesRawText(text[first:]) || hasActiveTag(text[max(first-1, 0):]))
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
	// Without one of loaderAttributes these do nothing, so that "if i<base then" is only text.
	loaders          = setOf("object|embed|applet|param|frame|frameset|fencedframe|portal|link|meta|base|form")
	loaderAttributes = setOf("src|data|href|code|codebase|classid|archive|action|target|http-equiv|content|value|imagesrcset|id|name")

	activeAttributes = setOf("srcdoc|formaction")
	linkAttributes   = setOf("href|xlink:href|src|action|data|poster|background|cite|ping|lowsrc|dynsrc")
	// Any other name that starts with "on" counts as a handler, as browsers keep adding events.
	notHandlers = setOf("on|one|ones|once|only|online|onto")

	rawTextEnd = regexp.MustCompile(`(?i)</(?:` + rawText + `)(?:[\t\n\f\r />]|$)`)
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

func hasActiveTag(text []byte) bool {
	for t := range tokens(text) {
		if t.isActiveElement() || slices.ContainsFunc(t.Attr, t.isActiveAttribute) {
			return true
		}
	}
	return false
}

// isActiveElement reports whether the tag is active whatever else it has.
func (t *token) isActiveElement() bool {
	switch {
	case t.Type == html.ErrorToken: // too large to judge
		return true
	case !t.opens():
		return false
	case loaders[t.Data]:
		return slices.ContainsFunc(t.Attr, func(a html.Attribute) bool { return loaderAttributes[a.Key] && a.Val != "" })
	}
	return alwaysActive[t.Data] && (t.Data != "title" || !t.isTypeArgument)
}

func (t *token) isActiveAttribute(a html.Attribute) bool {
	value := []byte(a.Val)
	switch {
	case len(value) == 0:
		return false
	case strings.HasPrefix(a.Key, "on"):
		return !notHandlers[a.Key]
	case a.Key == "style":
		return isActiveStyle(a.Val)
	case linkAttributes[a.Key]: // no script runs in a picture
		scheme, rest := splitURL(value)
		return scriptSchemes[scheme] || scheme == "data" && t.Data != "img" && isDocument(rest)
	default:
		return activeAttributes[a.Key] || RunsAsLink(value)
	}
}

var (
	// An inline style may colour its own element, but not load, run or cover the
	// page. A backslash could spell any of those.
	activeStyle = regexp.MustCompile(`(?i)\\|url\(|image-set\(|expression|@import|-moz-binding|(?:^|[^-\w])(?:behavior|position)\b`)
	// plainStyle matches what that would take for active: a position in the flow, and the
	// escape of a character past ASCII, as in a Chinese font's name.
	plainStyle = regexp.MustCompile(`(?i)(?:^|;)\s*position\s*:\s*(?:relative|static)\s*(?:;|$)|\\[1-9a-f][0-9a-f]{3}`)
)

func isActiveStyle(style string) bool {
	return activeStyle.MatchString(style) && activeStyle.MatchString(plainStyle.ReplaceAllString(style, ";"))
}
