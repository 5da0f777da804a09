package xss

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/httpx"
	"github.com/weft/weft/internal/markup"
)

// maxDepth is the nesting that encoding/json accepts.
const maxDepth = 10_000

var errTooDeep = &httpx.Refusal{Code: weft.Invalid, Message: httpx.MsgTooDeep, Limit: maxDepth}

// A jsonScan checks the strings and keys of JSON that may arrive in pieces. It
// does not validate: that is left to the handler, and a mistake in the syntax
// must not hide what follows it from a lenient decoder.
type jsonScan struct {
	filter
	// guessing is for a body that was not declared to be JSON. The scan then ends,
	// and sets notJSON, at the first byte that no decoder would read past.
	guessing, notJSON bool

	sawValue bool // a whole object or array has passed
	edits    []edit
	open     []container
	searched int    // how much of an unfinished string is known not to end it
	text     []byte // the last string that had escapes, without them
}

// A container is an object or array that is still open.
type container struct {
	object, wantsKey bool
	key              []byte // of an object's current member
	index            int    // of an array's current element

	// Whether the current member is, or is within, an exempt field. It is looked up only for
	// markup, and once, since malformed JSON may give one key any number of values.
	known, exempt bool
}

func (c *container) setKey(key []byte) {
	c.key, c.known = append(c.key[:0], key[:min(len(key), maxName)]...), false
}

// whole checks all of a document, and returns it as the handler is to see it.
func (s *jsonScan) whole(data []byte) ([]byte, error) {
	_, err := s.scan(data, true)
	return applyEdits(data, s.edits), err
}

// scan checks data, and returns how much of it that was. Unless this is the last
// piece, it stops before an unfinished string, with which the next must begin.
func (s *jsonScan) scan(data []byte, last bool) (int, error) {
	for i := 0; i < len(data) && !s.notJSON; i++ {
		switch c := data[i]; c {
		case '"':
			end, escaped := s.stringEnd(data[i+1:])
			if end += i + 1; end == len(data) && !last {
				return i, nil
			}
			if err := s.checkString(data, i+1, end, escaped); err != nil {
				return i, err
			}
			i, s.searched = end, 0
		case '{', '[':
			if len(s.open) == maxDepth {
				return i, errTooDeep
			}
			s.push(c == '{')
		case '}', ']', ',', ':':
			s.punctuate(c)
		default:
			s.notJSON = s.guessing && strings.IndexByte(betweenStrings, c) < 0
		}
	}
	return len(data), nil
}

// betweenStrings holds the bytes of white space, numbers, literals and a BOM.
const betweenStrings = " \t\r\n0123456789+-.Eetrufalsn\xef\xbb\xbf"

// stringEnd returns the index of the closing quote, or len(rest), and whether
// the string may have escapes.
func (s *jsonScan) stringEnd(rest []byte) (end int, escaped bool) {
	escaped = s.searched > 0
	for end = s.searched; end < len(rest); end++ {
		switch rest[end] {
		case '"':
			return end, escaped
		case '\\':
			escaped = true
			end++
		}
	}
	s.searched = end
	return len(rest), escaped
}

func (s *jsonScan) push(object bool) {
	next := container{object: object, wantsKey: object}
	if n := len(s.open); n < cap(s.open) {
		next.key = s.open[:n+1][n].key[:0] // a former sibling's buffer
	}
	s.open = append(s.open, next)
}

func (s *jsonScan) punctuate(c byte) {
	if len(s.open) == 0 {
		s.notJSON = s.guessing
		return
	}
	switch top := &s.open[len(s.open)-1]; c {
	case ',':
		top.index++
		top.wantsKey = top.object
		top.setKey(nil)
	case ':':
		top.wantsKey = false
	default:
		s.open = s.open[:len(s.open)-1]
		s.sawValue = s.sawValue || len(s.open) == 0
	}
}

func (s *jsonScan) checkString(data []byte, start, end int, escaped bool) error {
	text := data[start:end]
	if escaped {
		s.text = appendUnescaped(slices.Grow(s.text[:0], len(text)), text)
		text = s.text
	}
	if len(text) >= largeValue {
		defer s.takeTurn(text)()
		s.text = nil
	}
	if n := len(s.open); n > 0 && s.open[n-1].wantsKey {
		top := &s.open[n-1]
		top.wantsKey = false
		top.setKey(text)
		if markup.Active(text) && !s.inExemptField(s.open[:n-1]) {
			return refusal(s.path())
		}
		return nil
	}
	if !markup.Active(text) || s.inExemptField(s.open) {
		return nil
	}
	cleaned, ok := s.clean(text)
	if !ok {
		return refusal(s.path())
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false) // which would take six bytes for each bracket
	if err := encoder.Encode(cleaned); err != nil {
		return err
	}
	s.edits = append(s.edits, edit{start, end, buffer.Bytes()[1 : buffer.Len()-len("\"\n")]})
	return nil
}

func (s *jsonScan) inExemptField(open []container) bool {
	if len(open) == 0 {
		return false
	}
	top := &open[len(open)-1]
	if !top.known {
		top.known, top.exempt = true, s.inExemptField(open[:len(open)-1]) || s.exempts(top.key)
	}
	return top.exempt
}

// path returns where the scan is, such as items[2].title.
func (s *jsonScan) path() string {
	var path []byte
	for i, c := range s.open {
		switch {
		case !c.object:
			path = append(strconv.AppendInt(append(path, '['), int64(c.index), 10), ']')
		case i > 0:
			path = append(append(path, '.'), c.key...)
		default:
			path = append(path, c.key...)
		}
	}
	return string(path)
}

// appendUnescaped decodes the inside of a JSON string. encoding/json would
// allocate for each, and give up on one that a lenient decoder accepts.
func appendUnescaped(text, escaped []byte) []byte {
	for {
		plain, rest, _ := bytes.Cut(escaped, []byte{'\\'})
		if text = append(text, plain...); len(rest) == 0 {
			return text
		}
		escaped = escaped[len(plain):]
		r, size := hexEscape(escaped)
		if size == 0 {
			c := rest[0]
			if i := strings.IndexByte("bfnrt", c); i >= 0 {
				c = "\b\f\n\r\t"[i]
			}
			text, escaped = append(text, c), rest[1:]
			continue
		}
		if utf16.IsSurrogate(r) {
			low, more := hexEscape(escaped[size:])
			if r = utf16.DecodeRune(r, low); r != utf8.RuneError {
				size += more
			}
		}
		text, escaped = utf8.AppendRune(text, r), escaped[size:]
	}
}

// hexEscape reads a leading \uXXXX. Without one, size is zero.
func hexEscape(b []byte) (r rune, size int) {
	var code [2]byte
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0, 0
	}
	if _, err := hex.Decode(code[:], b[2:6]); err != nil {
		return 0, 0
	}
	return rune(code[0])<<8 | rune(code[1]), 6
}
