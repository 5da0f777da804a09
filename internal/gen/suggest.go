package gen

import (
	"slices"
	"strings"
)

// suggest returns the mend for a word that is not among the choices.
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

// nearest returns the choice that word is likeliest a slip for, or "".
func nearest(word string, choices []string) string {
	typed := []rune(strings.ToLower(word))
	best, bound := "", min(len(typed)/3, 2)+1
	for _, choice := range choices {
		if d := distance(typed, []rune(strings.ToLower(choice))); d < bound {
			best, bound = choice, d
		}
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
