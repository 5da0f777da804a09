package sqlstore

import (
	"encoding/hex"
	"strings"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
)

// A flavor is a dialect, with the ways in which this package spells it.
type flavor dialect.Dialect

const (
	postgres = flavor(dialect.Postgres)
	mysql    = flavor(dialect.MySQL)
	sqlite   = flavor(dialect.SQLite)
)

func pick[D flavor | dialect.Dialect, T any](d D, onPostgres, onMySQL, onSQLite T) T {
	return sqlrun.Pick(dialect.Dialect(d), onPostgres, onMySQL, onSQLite)
}

func (d flavor) orSkip(key ...string) string { return sqlrun.OrSkip(dialect.Dialect(d), key...) }

// Times travel as text in UTC, which no driver's setting and no session's zone shifts.
const timeLayout = "2006-01-02 15:04:05.000000"

func (d flavor) timeValue(t time.Time) string {
	return t.UTC().Format(timeLayout) + pick(d, "Z", "", "")
}

// timeText selects a column of times in timeLayout.
func (d flavor) timeText(column string) string {
	return pick(d,
		"to_char("+column+" AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')",
		"CAST("+column+" AS CHAR)",
		column)
}

// marks returns n parameters in parentheses.
func marks(n int) string { return "(" + strings.Repeat("?, ", n-1) + "?)" }

// textMark is a parameter for a textValue. MySQL gets hex, so that a connection whose
// character set is not utf8mb4 loses nothing.
func (d flavor) textMark() string {
	return pick(d, "?", "CONVERT(UNHEX(?) USING utf8mb4) COLLATE utf8mb4_bin", "?")
}

func (d flavor) textValue(text string) string {
	if d == mysql {
		return hex.EncodeToString([]byte(text))
	}
	return text
}

// textOf selects a column of text, as textMark writes it.
func (d flavor) textOf(column string) string {
	return pick(d, column, "CAST("+column+" AS BINARY)", column)
}
