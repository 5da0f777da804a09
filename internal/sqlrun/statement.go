// Package sqlrun has the plumbing over database/sql that several packages need.
package sqlrun

import (
	"context"
	"database/sql"
	"strconv"
	"strings"

	"github.com/weft/weft/dialect"
)

// Bind turns each ? of text into the dialect's placeholder, numbered from first.
// The text must have no ? that is not a parameter.
func Bind(d dialect.Dialect, text string, first int) string {
	if d != dialect.Postgres {
		return text
	}
	var b strings.Builder
	for i, piece := range strings.Split(text, "?") {
		if i > 0 {
			b.WriteString("$" + strconv.Itoa(first+i-1))
		}
		b.WriteString(piece)
	}
	return b.String()
}

// A Querier is a pool, a connection or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Each binds and runs a query, and calls scan for each row.
func Each(ctx context.Context, on Querier, d dialect.Dialect, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := on.QueryContext(ctx, Bind(d, query, 1), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
