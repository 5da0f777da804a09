package sqlrun

import (
	"encoding/hex"

	"github.com/weft/weft/dialect"
)

// AppendBytes appends data as a literal of MySQL or SQLite. For parameters, MySQL's driver takes
// a second round trip, and SQLite's gain nothing.
func AppendBytes(text, data []byte) []byte {
	return append(hex.AppendEncode(append(text, "X'"...), data), '\'')
}

// AppendElement appends data and a comma to the text of PostgreSQL's bytea[].
func AppendElement(text, data []byte) []byte {
	return append(hex.AppendEncode(append(text, `\\x`...), data), ',')
}

// Clock selects the database's time in Unix microseconds. On SQLite that is NULL, as the
// process's own clock is the same, and finer.
func Clock(d dialect.Dialect) string {
	return Pick(d, "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint", "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))", "NULL")
}
