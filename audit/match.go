package audit

import (
	"encoding/json"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// TextFilter returns a function that reports whether a record has [Query.Text]. It reads
// only Title, Args, Result and RequestID. It is for those who write a [Reader].
func (q Query) TextFilter() func(*Record) bool {
	text := fold(q.Text)
	if text == "" {
		return func(*Record) bool { return true }
	}
	in := func(s string) bool { return strings.Contains(fold(s), text) }
	inText := func(data string) bool { return in(data) || strings.Contains(data, `\`) && in(unescape(data)) }
	isPair := strings.Contains(text, "=")
	inJSON := func(data string) bool { return inText(data) || isPair && inText(asPairs.Replace(data)) }
	return func(r *Record) bool { return inJSON(r.Args) || inJSON(r.Result) || in(r.Title) || in(r.RequestID) }
}

// asPairs writes JSON's members as name=value, which is how people type them.
var asPairs = strings.NewReplacer(`":"`, "=", `":["`, "=", `":[`, "=", `":`, "=")

// asOneString escapes what would end a JSON string, and keeps the escapes that are there.
var asOneString = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// unescape returns JSON with each escape replaced by its character, or "" if one is invalid.
func unescape(data string) (plain string) {
	_ = json.Unmarshal([]byte(`"`+asOneString.Replace(data)+`"`), &plain)
	return plain
}

// fold removes the differences of letter case, of width and of how accents are encoded.
func fold(text string) string {
	text = strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, norm.NFKC.String(text))
	return strings.ReplaceAll(text, "ß", "ss") // its capital is SS
}
