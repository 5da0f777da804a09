package key

import (
	"reflect"
	"regexp"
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
	fits, err := regexp.MatchString("(?s)^"+pattern.String()+regexp.QuoteMeta(f.orEmpty().tail)+"$", text)
	return fits || err != nil // fixed text that is not UTF-8 cannot be checked
}

func patternOf(typ reflect.Type) (pattern string) {
	if typ.Kind() == reflect.Pointer {
		pattern = "%nil|"
	}
	switch shapeOf(typ) {
	case "int":
		return pattern + "0|-?[1-9][0-9]{0,19}"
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
