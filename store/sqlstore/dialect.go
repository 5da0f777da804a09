package sqlstore

import (
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// A Dialect is a database's SQL.
type Dialect int

// The dialects.
const (
	Postgres Dialect = iota + 1
	MySQL            // and MariaDB
	SQLite
)

func (d Dialect) valid() bool { return d >= Postgres && d <= SQLite }

// pick returns the dialect's own of three values.
func pick[T any](d Dialect, postgres, mysql, sqlite T) T {
	return [...]T{postgres, mysql, sqlite}[d-Postgres]
}

// bind numbers the ? of a statement where the dialect needs that. Statements hold
// no user's text, so each ? is a parameter.
func (d Dialect) bind(statement string) string {
	if d != Postgres {
		return statement
	}
	var b strings.Builder
	for i, piece := range strings.Split(statement, "?") {
		if i > 0 {
			b.WriteString("$" + strconv.Itoa(i))
		}
		b.WriteString(piece)
	}
	return b.String()
}

// orSkip ends an INSERT that leaves out the rows whose primary key is taken. Unlike
// INSERT IGNORE, it hides no other error.
func (d Dialect) orSkip(key ...string) string {
	if d == MySQL {
		return " ON DUPLICATE KEY UPDATE " + key[0] + " = " + key[0]
	}
	return " ON CONFLICT (" + strings.Join(key, ", ") + ") DO NOTHING"
}

// Times travel as text in UTC, which no driver's setting and no session's zone shifts.
const timeLayout = "2006-01-02 15:04:05.000000"

func (d Dialect) timeValue(t time.Time) string {
	return t.UTC().Format(timeLayout) + pick(d, "Z", "", "")
}

// timeText selects a column of times in timeLayout.
func (d Dialect) timeText(column string) string {
	return pick(d,
		"to_char("+column+" AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')",
		"CAST("+column+" AS CHAR)",
		column)
}

// marks returns n parameters in parentheses.
func marks(n int) string { return "(" + strings.Repeat("?, ", n-1) + "?)" }

// textMark is a parameter for a textValue. MySQL gets hex, so that a connection whose
// character set is not utf8mb4 loses nothing.
func (d Dialect) textMark() string {
	return pick(d, "?", "CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_bin", "?")
}

func (d Dialect) textValue(text string) string {
	if d == MySQL {
		return hex.EncodeToString([]byte(text))
	}
	return text
}

// textOf selects a column of text, as textMark writes it.
func (d Dialect) textOf(column string) string {
	return pick(d, column, "CAST("+column+" AS BINARY)", column)
}
