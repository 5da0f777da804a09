package audit

import (
	"strings"
	"unicode"
)

// TextFilter returns a function that reports whether a record has [Query.Text]. It reads
// only Title, Args, Result and RequestID. It is for those who write a [Reader].
func (q Query) TextFilter() func(*Record) bool {
	text := fold(q.Text)
	if text == "" {
		return func(*Record) bool { return true }
	}
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) // as a string in JSON has it
	inJSON := func(data string) bool {
		data = fold(data)
		return strings.Contains(data, text) || quoted != text && strings.Contains(data, quoted)
	}
	return func(r *Record) bool {
		return inJSON(r.Args) || inJSON(r.Result) || strings.Contains(fold(r.Title), text) || strings.Contains(fold(r.RequestID), text)
	}
}

// fold removes the differences of letter case and of width.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\u3000':
			r = ' '
		case '！' <= r && r <= '～':
			r -= '！' - '!'
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, text)
}
