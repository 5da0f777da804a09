package markup

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// Remove returns the text without its active tags, attributes, scripts and style sheets. All
// else stays byte for byte. A tag that has no end is taken for text, and escaped.
//
// What is left on both sides of a removal may join into a tag, so judge the result again.
func Remove(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	data, lastEnd, opened := []byte(text), lastEnds(text), map[string]bool{}
	done, inCode := 0, false
	for t := range tokens(data) {
		active, ends := t.isActiveElement(), alwaysActive[t.Data] && t.Type == html.EndTagToken
		hasEnd := lastEnd[t.Data] > t.start
		var with string
		switch {
		case inCode:
			done, inCode = t.end, false
			continue
		case !active && !slices.ContainsFunc(t.Attr, t.isActiveAttribute) && !leavesRawText(data[t.start:t.end]) && (!ends || !opened[t.Data]):
			continue
		case t.unclosed, t.Type == html.ErrorToken, ends && !opened[t.Data],
			active && alwaysActive[t.Data] && !hasEnd && t.Type != html.SelfClosingTagToken:
			with = strings.ReplaceAll(text[t.start:t.end], "<", "&lt;")
		case active && loaders[t.Data] && t.Attr[0].Val == "", // text such as "i<base then", which has run into a real tag
			!active && t.opens() && t.start > 0 && isLetter(text[t.start-1]) && len(t.Attr) > 0 && t.Attr[0].Val == "":
			with = "&lt;" + text[t.start+1:t.end]
		case active:
			t.holdsCode = hasEnd && (t.Data == "script" || t.Data == "style")
			opened[t.Data], inCode = true, t.holdsCode
		case t.opens():
			with = t.withoutActiveAttributes()
		}
		out.WriteString(text[done:t.start])
		out.WriteString(with)
		done = t.end
	}
	out.WriteString(text[done:])
	return out.String()
}

// lastEnds finds the last end tag of each element that is always active.
func lastEnds(text string) map[string]int {
	found, at := map[string]int{}, 0
	for piece := range strings.SplitAfterSeq(text, "</") {
		name := piece[:len(piece)-len(strings.TrimLeftFunc(piece, unicode.IsLetter))]
		if name = strings.ToLower(name); at > 0 && alwaysActive[name] {
			found[name] = at
		}
		at += len(piece)
	}
	return found
}

// cssURL may hold a semicolon.
var cssURL = regexp.MustCompile(`(?i)url\([^)]*\)`)

func (t *token) withoutActiveAttributes() string {
	for i, a := range t.Attr {
		if a.Key == "style" && isActiveStyle(a.Val) && len(a.Val) < 64<<10 {
			t.Attr[i].Val = strings.Join(slices.DeleteFunc(strings.Split(cssURL.ReplaceAllString(a.Val, "url()"), ";"), isActiveStyle), ";")
		}
	}
	t.Attr = slices.DeleteFunc(t.Attr, t.isActiveAttribute)
	return t.String()
}
