package key

import (
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/value"
)

// Fits reports whether the form could give this text, which someone has typed. It checks the
// fixed text, integers, booleans and strings. A value of another type may have any text.
func (f *Form) Fits(text string) bool {
	if len(text) > maxLength {
		return false
	}
	if len(text) > keptLength && strings.HasPrefix(text[keptLength:], "%#") { // it was cut
		return true
	}
	var pattern strings.Builder
	for _, s := range f.orEmpty().slots {
		pattern.WriteString(regexp.QuoteMeta(s.text) + "(?:" + patternOf(s.typ) + ")")
	}
	form, err := regexp.Compile("(?s)^" + pattern.String() + regexp.QuoteMeta(f.orEmpty().tail) + "$")
	if err != nil {
		return true // fixed text that is not UTF-8 cannot be checked
	}
	match := form.FindStringSubmatch(text)
	return match != nil && !slices.ContainsFunc(match[1:], overflows)
}

// overflows reports whether no integer type holds these digits.
func overflows(digits string) bool {
	n, ok := new(big.Int).SetString(digits, 10)
	return ok && !n.IsInt64() && !n.IsUint64()
}

func patternOf(typ reflect.Type) (pattern string) {
	if typ.Kind() == reflect.Pointer {
		pattern = "%nil|"
	}
	switch shapeOf(typ) {
	case "int":
		return pattern + "(0|-?[1-9][0-9]*)"
	case "bool":
		return pattern + "true|false"
	case "string":
		var escaped, escapes string
		for c := range rune(128) {
			if text := value.AppendText(nil, string(c)); len(text) > 1 {
				escaped, escapes = escaped+`\x`+string(text[1:]), escapes+"|"+string(text)
			}
		}
		return pattern + "(?:[^" + escaped + "]" + escapes + ")*"
	default:
		return ".*"
	}
}
