// Package lang has the console's words in each language that it offers.
//
// English is the source. A template marks its text as [[text]], which is replaced before the
// template is parsed, so a translation may move the actions and the markup in it.
package lang

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/language"
)

// Each line has the English, a tab and the translation.
//
//go:embed zh.txt
var chinese string

// A Language translates from English. What it does not know stays as it is.
type Language struct {
	Tag string // as HTML's lang has it

	base     string
	texts    map[string]string
	patterns []pattern
}

// A pattern is for a message that was made from a format.
type pattern struct {
	english *regexp.Regexp
	format  string
}

// Languages are those on offer, English first.
type Languages []*Language

// All returns the languages.
func All() Languages { return Languages{{Tag: "en", base: "en"}, parse("zh-Hans", "zh", chinese)} }

func parse(tag, base, catalog string) *Language {
	const shortest = 15 // a format such as "in %s" would match other messages
	l := &Language{Tag: tag, base: base, texts: map[string]string{}}
	for line := range strings.Lines(catalog) {
		english, translated, ok := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		if !ok {
			continue
		}
		if l.texts[english] = translated; strings.Contains(english, "%s") && len(english) >= shortest {
			expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(english), "%s", "(.*)") + "$"
			l.patterns = append(l.patterns, pattern{regexp.MustCompile(expression), translated})
		}
	}
	return l
}

// For returns the language that an Accept-Language header prefers.
func (all Languages) For(accept string) *Language {
	const maxHeader = 500 // the parser's cost is not linear
	if len(accept) > maxHeader {
		return all[0]
	}
	wanted, _, _ := language.ParseAcceptLanguage(accept) // a malformed one wants nothing
	for _, tag := range wanted {
		base, _ := tag.Base()
		for _, l := range all {
			if l.base == base.String() {
				return l
			}
		}
	}
	return all[0]
}

// Words returns English words in every language, so that a filter finds what any page shows.
func (all Languages) Words(english string) string {
	var words []string
	for word := range strings.FieldsSeq(english) {
		for _, l := range all {
			words = append(words, l.Text(word))
		}
	}
	return strings.Join(words, " ")
}

var marked = regexp.MustCompile(`\[\[(.+?)\]\]`)

// Template translates the marked parts of a template's source.
func (l *Language) Template(source string) string {
	return marked.ReplaceAllStringFunc(source, func(text string) string { return l.Text(text[2 : len(text)-2]) })
}

// Text translates a word or a sentence.
func (l *Language) Text(english string) string {
	if translated, ok := l.texts[english]; ok {
		return translated
	}
	return english
}

// Message translates the text of an error, line by line. A cause after a colon stays as it is.
func (l *Language) Message(english string) string {
	lines := strings.Split(english, "\n")
	for i, line := range lines {
		lines[i] = l.line(line)
	}
	return strings.Join(lines, "\n")
}

func (l *Language) line(english string) string {
	if translated, ok := l.texts[english]; ok {
		return translated
	}
	if message, cause, _ := strings.Cut(english, ": "); l.texts[message] != "" && strings.Contains(message, " ") {
		return l.texts[message] + ": " + cause
	}
	for _, p := range l.patterns {
		if match := p.english.FindStringSubmatch(english); match != nil {
			var values []any
			for _, value := range match[1:] {
				values = append(values, value)
			}
			return fmt.Sprintf(p.format, values...)
		}
	}
	return english
}
