package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
)

// rawJSON writes users' JSON. Anything else is only described, as no secret in it can be told.
func (e *encoder) rawJSON(data []byte) bool { return e.checkedJSON(data, json.Valid(data)) }

func (e *encoder) checkedJSON(data []byte, valid bool) bool {
	switch {
	case len(data) == 0:
		return e.literal("null")
	case !valid:
		return e.quote(fmt.Sprintf("[%d bytes of invalid JSON]", len(data)))
	default:
		return e.validJSON(bytes.TrimSpace(data))
	}
}

// validJSON writes one valid value. A json.Decoder would decode all that is cut.
func (e *encoder) validJSON(data []byte) bool {
	switch data[0] {
	case '"':
		return e.text(unquote(data))
	case '[':
		return e.nest("[]", func() bool {
			n := 0
			for element, rest := nextJSON(data[1:]); len(element) > 0; element, rest = nextJSON(rest) {
				if n++; e.searching && n > searchWidth || !e.item(func() bool { return e.validJSON(element) }) {
					return false
				}
			}
			return true
		})
	case '{':
		return e.nest("{}", func() bool {
			var searched, labelled bool
			for name, value := range members(data) {
				takesLabel := isLabelled(name)
				if takesLabel && !searched {
					searched, labelled = true, hasSecretLabel(data)
				}
				if !e.member(name, takesLabel && labelled, func() bool { return e.validJSON(value) }) {
					return false
				}
			}
			return true
		})
	case 't', 'f', 'n':
		return e.put(append(e.buf, data...))
	default:
		return len(data) <= e.room() && e.number(append(e.buf, data...))
	}
}

// members yields the names and values of a valid object.
func members(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for key, rest := nextJSON(object[1:]); len(key) > 0; key, rest = nextJSON(rest) {
			var value []byte
			if value, rest = nextJSON(rest); !yield(unquote(key), value) {
				return
			}
		}
	}
}

func hasSecretLabel(object []byte) bool {
	for name, value := range members(object) {
		if value[0] == '"' && len(value) <= maxName && isLabel(name) && isSecret(unquote(value)) {
			return true
		}
	}
	return false
}

// nextJSON splits off the next key or value within an object or array. It is
// empty at the end.
func nextJSON(data []byte) (token, rest []byte) {
	data = bytes.TrimLeft(data, " \t\r\n,:")
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return data[:i], data[i:]
			}
		case ',', ':', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return data[:i], data[i:]
			}
		}
	}
	return data, nil
}

// closingQuote returns where the string that opens at data[i] ends, which is past
// data if it is cut.
func closingQuote(data []byte, i int) int {
	for i++; i < len(data) && data[i] != '"'; i++ {
		if data[i] == '\\' {
			i++
		}
	}
	return i
}

func unquote(quoted []byte) (s string) {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	_ = json.Unmarshal(quoted, &s) // it is valid
	return s
}
