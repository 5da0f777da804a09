package httpx

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// Languages are the sets of messages that a client can choose from. The zero Languages has only English.
type Languages struct {
	fallback Translator
	matcher  language.Matcher // nil if there is no choice
	others   []Translator
}

// NewLanguages compiles the settings Messages and Languages.
func NewLanguages(fallback map[string]string, byTag map[string]map[string]string) (Languages, error) {
	l := Languages{fallback: newTranslator(fallback)}
	var tags []language.Tag
	for _, name := range slices.Sorted(maps.Keys(byTag)) {
		tag, err := language.Parse(strings.TrimSpace(name))
		if err != nil {
			return l, fmt.Errorf(`%q in Languages is not the tag of a language; give one such as "zh" or "pt-BR"`, name)
		}
		tags, l.others = append(tags, tag), append(l.others, newTranslator(byTag[name]))
	}
	if tags != nil {
		if !slices.Contains(tags, language.English) && len(fallback) == 0 { // or "en, zh;q=0.1" would get Chinese
			tags, l.others = append(tags, language.English), append(l.others, Translator{})
		}
		l.matcher = language.NewMatcher(tags)
	}
	return l, nil
}

// For returns the set that an Accept-Language header prefers.
func (l *Languages) For(accept string) *Translator {
	const maxHeader = 500 // the parser's cost is not linear
	if l.matcher != nil && len(accept) <= maxHeader {
		wanted, _, _ := language.ParseAcceptLanguage(accept) // a malformed one wants nothing
		for _, tag := range wanted {
			if _, i, confidence := l.matcher.Match(tag); confidence != language.No {
				return &l.others[i]
			}
		}
	}
	return &l.fallback
}

// Answering is [Languages.For] for a response, which it marks for caches.
func (l *Languages) Answering(w http.ResponseWriter, r *http.Request) *Translator {
	if l.matcher == nil {
		return &l.fallback
	}
	if h := w.Header(); !slices.Contains(h["Vary"], "Accept-Language") {
		h.Add("Vary", "Accept-Language")
	}
	return l.For(strings.Join(r.Header["Accept-Language"], ","))
}
