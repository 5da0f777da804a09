package sqlstore

import "github.com/weft/weft/audit"

// usualBytes is about what a record adds to the arrays.
const usualBytes = 200

// arrays builds a SELECT for PostgreSQL that yields a row for each record, from an
// array for each column. The arrays' texts travel end to end in one parameter,
// since a driver copies all earlier parameters again for each large one.
type arrays struct {
	records []audit.Record
	list    string
	args    []any
	texts   []byte
}

// statement returns the SELECT, and all its arguments.
func (s *arrays) statement() (string, []any) {
	return s.list + " FROM (SELECT ?::bytea AS texts) batch", append(s.args, s.texts)
}

// add appends a column, which is the array's elements followed by any more of the expression.
func (s *arrays) add(sqlType, more string, element func([]byte, *audit.Record) []byte) {
	start := len(s.texts)
	s.texts = append(s.texts, '{')
	for i := range s.records {
		s.texts = append(element(s.texts, &s.records[i]), ',')
	}
	s.texts[len(s.texts)-1] = '}'
	s.list += ", unnest(convert_from(substr(texts, ?::int, ?::int), 'UTF8')::" + sqlType + "[])" + more
	s.args = append(s.args, start+1, len(s.texts)-start)
}

// minUniform keeps small batches, which gain little, from each making a statement of its own.
const minUniform = 64

// uniform reports whether all records have one value in a column, as most columns do under load.
func uniform[T comparable](records []audit.Record, of func(*audit.Record) T) bool {
	if len(records) < minUniform {
		return false
	}
	first := of(&records[0])
	for i := range records {
		if of(&records[i]) != first {
			return false
		}
	}
	return true
}

// addField adds a column whose text is made by show from a field.
func addField[T comparable](s *arrays, sqlType string, of func(*audit.Record) T, show func(T) string) {
	if uniform(s.records, of) {
		s.list, s.args = s.list+", ?::"+sqlType, append(s.args, show(of(&s.records[0])))
		return
	}
	s.add(sqlType, "", func(b []byte, r *audit.Record) []byte { return appendQuoted(b, show(of(r))) })
}

// appendQuoted appends text as an element of an array.
func appendQuoted(b []byte, text string) []byte {
	b = append(b, '"')
	for _, c := range []byte(text) {
		if c == '"' || c == '\\' {
			b = append(b, '\\')
		}
		b = append(b, c)
	}
	return append(b, '"')
}
