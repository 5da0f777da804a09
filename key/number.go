package key

import (
	"reflect"
	"strconv"
	"strings"
)

// Number returns the integer that identifies the key of these items, if there is one. Most
// keys hold just one integer, so a table can use that and avoid building the text.
func (f *Form) Number(items []Item) (int64, bool) {
	if len(items) != 1 || items[0].pointer != nil {
		return 0, false
	}
	n, kind := int64(items[0].number), f.slots[0].kind
	return n, kind <= reflect.Int64 || kind != reflect.String && n >= 0
}

// ParseNumber is [Form.Number] for a key's text. Forms that have the same [Form.Shape] give
// the same number.
func (f *Form) ParseNumber(key string) (int64, bool) {
	if f == nil || len(f.slots) != 1 || !f.slots[0].isInteger {
		return 0, false
	}
	digits, ok := strings.CutSuffix(strings.TrimPrefix(key, f.slots[0].text), f.tail)
	n, err := strconv.ParseInt(digits, 10, 64)
	return n, ok && err == nil
}
