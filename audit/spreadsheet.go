package audit

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// csvCell keeps text as text. Where the list separator is a semicolon, Excel starts
// a cell after each semicolon and line break despite the quotes, so those places
// are guarded too.
func csvCell(text string) string {
	// encoding/csv drops a CR, which would join what was judged apart.
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	var cell strings.Builder
	if readsAsValue(text) && !readsAsFormula(text) || strings.IndexAny(text, "\t\n") == 0 && !readsAsFormula(text[:csvPiece(text)]) {
		cell.WriteByte('\'')
	}
	for text != "" {
		piece := text[:csvPiece(text)]
		if readsAsFormula(piece) {
			cell.WriteByte('\'')
		}
		cell.WriteString(piece)
		text = text[len(piece):]
	}
	return cell.String()
}

// csvPiece returns the length of text up to where another cell could start.
func csvPiece(text string) int { return cmp.Or(strings.IndexAny(text, ";\n")+1, len(text)) }

func readsAsFormula(text string) bool {
	for _, r := range text {
		if r != '"' && unicode.IsGraphic(r) && !unicode.IsSpace(r) {
			return strings.ContainsRune("=+-@＝＋－＠﹦﹢﹣﹫−", r)
		}
	}
	return false
}

var (
	// constant matches what a spreadsheet takes for a boolean or an error.
	constant = regexp.MustCompile(`^(true|false|#(n/a|name\?|(null|div/0|value|ref|num|spill|calc)!))$`)
	// quantity matches text that has only the parts of numbers, money, dates and times.
	quantity = regexp.MustCompile(`^([\d\s.,+\-/:%()\p{Sc}年月日时分秒]|[上下]午|[ap]m|\s[ap]$|\d[etz]|` +
		`jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)+$`)
)

// readsAsValue reports whether a spreadsheet may show text otherwise than it is: without
// its leading zeros, rounded, with an exponent, or as a date, a time or a boolean.
func readsAsValue(text string) bool {
	const digits, shownInFull = "0123456789", 11
	text = strings.TrimSpace(text)
	if strings.Trim(text, digits) == "" {
		return len(text) > shownInFull || len(text) > 1 && text[0] == '0'
	}
	if strings.ContainsAny(text[:1], `{["/`) { // JSON and paths, which most cells are
		return false
	}
	text = fold(text)
	isAddress := strings.Count(text, ".") >= 3 || strings.Contains(text, "::")
	return constant.MatchString(text) || !isAddress && strings.ContainsAny(text, digits) && quantity.MatchString(text)
}
