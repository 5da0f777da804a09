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

// minUniform keeps small batches, which gain little, from each making a statement of its own.
const minUniform = 64

// addUniform sends a column once if all records have one value in it, as most
// columns do under load, and reports whether they have.
func addUniform[T comparable](s *arrays, sqlType string, of func(*audit.Record) T) bool {
	if len(s.records) < minUniform {
		return false
	}
	first := of(&s.records[0])
	for i := range s.records {
		if of(&s.records[i]) != first {
			return false
		}
	}
	s.list, s.args = s.list+", ?::"+sqlType, append(s.args, first)
	return true
}

func (s *arrays) number(sqlType string, of func(*audit.Record) int64) {
	if addUniform(s, sqlType, of) {
		return
	}
	s.add("unnest(?::"+sqlType+"[])", func(b []byte, r *audit.Record) []byte { return strconv.AppendInt(b, of(r), 10) })
}

func (s *arrays) text(of func(*audit.Record) string) {
	if addUniform(s, "text", of) {
		return
	}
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
