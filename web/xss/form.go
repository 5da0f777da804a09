package xss

import (
	"bytes"
	"encoding/hex"
	"net/url"
)

// form checks a query or a URL-encoded form. Unlike url.ParseQuery it skips no
// malformed pair, which another parser might accept, and keeps each one's place.
func (f filter) form(data []byte) ([]byte, error) {
	var edits []edit
	var name, value []byte
	end := -1
	for pair := range bytes.SplitSeq(data, []byte{'&'}) {
		end += 1 + len(pair)
		rawName, rawValue, _ := bytes.Cut(pair, []byte{'='})
		name, value = appendPercentDecoded(name[:0], rawName), appendPercentDecoded(value[:0], rawValue)
		cleaned, dirty, err := f.field(name, value)
		if err != nil {
			return nil, err
		}
		if dirty {
			edits = append(edits, edit{end - len(rawValue), end, []byte(url.QueryEscape(cleaned))})
		}
	}
	return applyEdits(data, edits), nil
}

// appendPercentDecoded keeps a malformed escape as it is, as browsers do.
func appendPercentDecoded(text, encoded []byte) []byte {
	for i := 0; i < len(encoded); i++ {
		c := encoded[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(encoded) {
			var decoded [1]byte
			if _, err := hex.Decode(decoded[:], encoded[i+1:i+3]); err == nil {
				c, i = decoded[0], i+2
			}
		}
		text = append(text, c)
	}
	return text
}
