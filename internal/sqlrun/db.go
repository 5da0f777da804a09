package sqlrun

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/weft/weft/dialect"
)

// A DB runs statements, each under a deadline.
type DB struct {
	Pool    *sql.DB
	Dialect dialect.Dialect
	Timeout time.Duration
}

// A Session is a pool, a connection or a transaction.
type Session interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	Querier
}

// Exec binds and runs a statement.
func (d DB) Exec(ctx context.Context, on Session, statement string, args ...any) (sql.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	return on.ExecContext(ctx, Bind(d.Dialect, statement, 1), args...)
}

// ExecAll runs statements until one fails.
func (d DB) ExecAll(ctx context.Context, on Session, statements []string) error {
	for _, statement := range statements {
		if _, err := d.Exec(ctx, on, statement); err != nil {
			return err
		}
	}
	return nil
}

// Query calls scan for each row.
func (d DB) Query(ctx context.Context, on Session, statement string, args []any, scan func(*sql.Rows) error) error {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	return Each(ctx, on, d.Dialect, statement, args, scan)
}

// Transact runs work between the statement begin and a commit. It sends these itself,
// as MySQL's driver would wait for the end of a sql.Tx past any deadline.
func (d DB) Transact(ctx context.Context, begin string, work func(context.Context, Session) error) error {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	return d.onConn(ctx, "COMMIT", "ROLLBACK", func(conn Session) error {
		if _, err := d.Exec(ctx, conn, begin); err != nil {
			return err
		}
		return work(ctx, conn)
	})
}

// onConn lends work a connection, and then runs end on it or, after a failure, undo.
func (d DB) onConn(ctx context.Context, end, undo string, work func(Session) error) error {
	connecting, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	conn, err := d.Pool.Conn(connecting)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err = work(conn); err == nil {
		_, err = d.Exec(ctx, conn, end)
	}
	if err != nil {
		if _, undoErr := d.Exec(ctx, conn, undo); undoErr != nil {
			Discard(conn) // it may hold a lock or a transaction
		}
	}
	return err
}

// InspectSQLite returns whether a SQLite database is in memory, and its busy timeout in milliseconds.
func (d DB) InspectSQLite(ctx context.Context) (inMemory bool, busyTimeout int, err error) {
	err = d.Query(ctx, d.Pool, "SELECT file = '', timeout FROM pragma_database_list, pragma_busy_timeout WHERE name = 'main'", nil,
		func(rows *sql.Rows) error { return rows.Scan(&inMemory, &busyTimeout) })
	return inMemory, busyTimeout, err
}

// RequireAutocommit refuses sessions in which a write would succeed and then be lost.
func (d DB) RequireAutocommit(ctx context.Context, on Session) error {
	if d.Dialect != dialect.MySQL {
		return nil
	}
	return d.Query(ctx, on, "SELECT 1 FROM DUAL WHERE @@autocommit = 0", nil, func(*sql.Rows) error {
		return errors.New("autocommit is off, so nothing would be committed; add autocommit=1 to the DSN")
	})
}
