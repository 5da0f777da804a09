package sqlstore

import (
	"strings"
	"unicode/utf8"
)

// storable returns text that every database takes, cut between characters.
func storable(text string, maxBytes int) string {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	if text = strings.ReplaceAll(text, "\x00", "\uFFFD"); len(text) <= maxBytes {
		return text
	}
	for !utf8.RuneStart(text[maxBytes]) {
		maxBytes--
	}
	return text[:maxBytes]
}

func withinThreeBytes(text string) string {
	return strings.Map(func(r rune) rune {
		if utf8.RuneLen(r) > 3 {
			return utf8.RuneError
		}
		return r
	}, text)
}
