package sqlstore

import (
	"strconv"
	"strings"

	"github.com/weft/weft/audit"
)

// arrays builds a SELECT for PostgreSQL that yields a row for each record, from a
// parameter for each column.
type arrays struct {
	records []audit.Record
	list    string
	args    []any
	buf     []byte
}

func (s *arrays) add(expression string, element func([]byte, *audit.Record) []byte) {
	s.buf = append(s.buf[:0], '{')
	for i := range s.records {
		s.buf = append(element(s.buf, &s.records[i]), ',')
	}
	s.buf[len(s.buf)-1] = '}'
	s.list, s.args = s.list+", "+expression, append(s.args, string(s.buf))
}

func (s *arrays) number(sqlType string, of func(*audit.Record) int64) {
	s.add("unnest(?::"+sqlType+"[])", func(b []byte, r *audit.Record) []byte { return strconv.AppendInt(b, of(r), 10) })
}

func (s *arrays) text(of func(*audit.Record) string) {
	s.add("unnest(?::text[])", func(b []byte, r *audit.Record) []byte { return appendQuoted(b, of(r)) })
}

// appendQuoted appends text as an element of an array.
func appendQuoted(b []byte, text string) []byte {
	b = append(b, '"')
	for {
		i := strings.IndexAny(text, `"\`)
		if i < 0 {
			return append(append(b, text...), '"')
		}
		b, text = append(append(b, text[:i]...), '\\', text[i]), text[i+1:]
	}
}
