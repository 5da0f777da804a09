package redact

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
)

// closeJSON makes JSON valid if it is only cut short.
func closeJSON(data []byte) []byte {
	if !errors.Is(json.NewDecoder(bytes.NewReader(data)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF) {
		return data
	}
	whole, closers := lastBreak(data)
	if closed := slices.Concat(data, []byte(ellipsis+`"`), closers); json.Valid(closed) { // it ends within a text
		return closed
	}
	if len(closers) == 0 {
		return data
	}
	marker := cutElement
	if closers[0] == '}' {
		marker = cutMember
	}
	if last := whole[len(whole)-1]; last == '}' || last == ']' {
		marker = "," + marker
	}
	return slices.Concat(whole, []byte(marker), closers)
}

// lastBreak takes the start of valid JSON. It returns that up to its last bracket or
// comma, and the brackets that would close it.
func lastBreak(data []byte) (whole, closers []byte) {
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
			continue
		case '{':
			closers = append(closers, '}')
		case '[':
			closers = append(closers, ']')
		case '}', ']':
			closers = closers[:len(closers)-1]
		case ',':
		default:
			continue
		}
		whole = data[:i+1]
	}
	slices.Reverse(closers)
	return whole, closers
}
