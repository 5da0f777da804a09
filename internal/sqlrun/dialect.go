package sqlrun

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlerr"
)

// Check returns an error unless d is one of the dialects.
func Check(d dialect.Dialect) error {
	if d < dialect.Postgres || d > dialect.SQLite {
		return errors.New("the dialect is not set; pass dialect.Postgres, dialect.MySQL or dialect.SQLite")
	}
	return nil
}

// Pick returns the one of three values that is for the dialect.
func Pick[T any](d dialect.Dialect, onPostgres, onMySQL, onSQLite T) T {
	return [...]T{onPostgres, onMySQL, onSQLite}[d-dialect.Postgres]
}

// OrSkip ends an INSERT that leaves out the rows whose primary key is taken. Unlike
// INSERT IGNORE, it hides no other error.
func OrSkip(d dialect.Dialect, key ...string) string {
	if d == dialect.MySQL {
		return " ON DUPLICATE KEY UPDATE " + key[0] + " = " + key[0]
	}
	return " ON CONFLICT (" + strings.Join(key, ", ") + ") DO NOTHING"
}

// Detect asks the database which it is, since a wrapper may hide the driver. It returns
// zero for a database of another kind, and an error if there is no answer.
func Detect(ctx context.Context, pool *sql.DB) (dialect.Dialect, error) {
	if err := pool.PingContext(ctx); err != nil {
		return 0, err
	}
	// In this order, no server logs an error.
	for _, probe := range [...]struct {
		query, answer string
		dialect       dialect.Dialect
	}{
		{"SELECT version()", "PostgreSQL", dialect.Postgres},
		{"SELECT CONCAT('InnoDB', @@innodb_lock_wait_timeout)", "InnoDB", dialect.MySQL},
		{"SELECT sqlite_version()", "3.", dialect.SQLite},
	} {
		var answer string
		switch err := pool.QueryRowContext(ctx, probe.query).Scan(&answer); {
		case strings.Contains(answer, probe.answer):
			return probe.dialect, nil
		case err != nil && (ctx.Err() != nil || sqlerr.Down(err) || sqlerr.Of(err).Clashed()):
			return 0, err
		case sqlerr.Of(err).LacksSession():
			return 0, fmt.Errorf("%w; behind PgBouncer, add default_query_exec_mode=exec to pgx's URL", err)
		}
	}
	return 0, nil
}
