package gen

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/directive"
)

// suggest returns the fix for a word that is not among the choices.
func suggest(word string, choices []string) string {
	if near := nearest(word, choices); near != "" {
		return "did you mean " + near + "?"
	}
	return oneOf(choices)
}

func oneOf(choices []string) string {
	choices = slices.Compact(slices.Sorted(slices.Values(choices)))
	if len(choices) == 1 {
		return "use " + choices[0]
	}
	return "use one of " + commas(choices)
}

// nearest returns the choice that word is most likely a typo of, or "".
func nearest(word string, choices []string) string {
	best, bound := "", min(utf8.RuneCountInString(word)/3, 2)+1
	for _, choice := range choices {
		if d := directive.Distance(strings.ToLower(word), strings.ToLower(choice)); d < bound {
			best, bound = choice, d
		}
	}
	return best
}
