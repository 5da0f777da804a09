package markup

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

var scriptSchemes = setOf("javascript|vbscript|livescript")

// RunsAsLink reports whether text, which need not be meant as a URL, would run
// a script as one.
func RunsAsLink(text []byte) bool {
	// An attribute's character references are decoded, and those of a link that a script sets are not.
	return mayBearScript(text) && (runs(text) || runs([]byte(html.UnescapeString(string(text)))))
}

func runs(url []byte) bool {
	scheme, rest := splitURL(url)
	return scriptSchemes[scheme] && !isProse(rest) || scheme == "data" && isDocument(rest)
}

// mayBearScript rules out nearly all text by its first few bytes.
func mayBearScript(text []byte) bool {
	var start [len("javascript")]byte
	n := 0
	for _, c := range text {
		switch {
		case c == '&': // a character reference could stand for anything
			return true
		case c == ':':
			return scriptSchemes[string(start[:n])] || string(start[:n]) == "data"
		case isLetter(c) && n < len(start):
			start[n] = c | 0x20
			n++
		case c > ' ' || c == ' ' && n > 0:
			return false
		}
	}
	return false
}

// A browser drops these from anywhere in a URL.
var tabsAndNewlines = strings.NewReplacer("\t", "", "\n", "", "\r", "")

// splitURL returns the scheme, in lower case, and what follows it.
func splitURL(url []byte) (scheme, rest string) {
	url = bytes.TrimLeftFunc(url, func(r rune) bool { return r <= ' ' })
	scheme, rest, found := strings.Cut(tabsAndNewlines.Replace(string(url)), ":")
	if !found {
		return "", ""
	}
	return strings.ToLower(scheme), rest
}

var documentType = regexp.MustCompile(`(?i)^\s*[\w.+-]+/(?:(?:[\w.+-]*\+)?xml|html|xsl|x-mixed-replace|[\w.-]*script[\d.]*)\s*[;,]`)

// isDocument reports whether the rest of a data: URL is of a type that can hold a script.
func isDocument(rest string) bool { return documentType.MatchString(rest) }

var (
	// A percent escape could make a keyword of the second word.
	twoWords  = regexp.MustCompile(`^ *([\pL\d]+) +([\pL\d]+)(?:[^%\pL\d]|$)`)
	onlyWords = regexp.MustCompile(`^[\pL\d ,)，。、：；！？（）《》【】“”]*[.!?]?$`)
	// A script stops at its first word if that is Chinese and not assigned to, so more may follow that.
	chineseTitle = regexp.MustCompile(`^ *\p{Han}[-.\pL\d ,)，。、：；！？（）《》【】“”]*$`)
	// No function that a page has is called by a name with a Chinese character.
	afterChinese = regexp.MustCompile(`(\p{Han}\w*) ?\(`)
	// These may stand next to another word in a script.
	keywords = setOf("async|await|break|case|class|const|continue|delete|do|else|export|for|function|import|" +
		"in|instanceof|let|new|return|throw|typeof|using|var|void|yield")
)

// isProse reports whether what follows "javascript:" can do nothing as a script.
func isProse(rest string) bool {
	// Two plain words in a row are a syntax error, whatever follows them.
	if words := twoWords.FindStringSubmatch(rest); words != nil && !keywords[words[1]] && !keywords[words[2]] {
		return true
	}
	// Words alone call nothing, but the value of window.name would become the page.
	words := afterChinese.ReplaceAllString(rest, "$1 ")
	return (onlyWords.MatchString(words) || chineseTitle.MatchString(words)) && !strings.Contains(rest, "name")
}
