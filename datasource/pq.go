package datasource

import (
	"context"
	"database/sql"
	"reflect"

	"github.com/weft/weft/internal/sqlrun"
)

// A copyIn is a bulk load of lib/pq. That is a prepared statement, which is run for each row
// and then without arguments. session.turn guards it.
type copyIn struct {
	query string
	stmt  *sql.Stmt
}

// A copying is a transaction on a driver that may be lib/pq.
type copying struct {
	*sql.Tx
	s *session
}

// executor returns what runs the session's statements.
func (s *session) executor() executor {
	if s.pool.resendsSafely() {
		return s.tx
	}
	return copying{s.tx, s}
}

func (c copying) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	s := c.s
	if s.copy == nil || s.copy.query != query {
		if err := s.endCopy(); err != nil {
			return nil, err
		}
		if !sqlrun.IsCopyIn(query) {
			return c.Tx.ExecContext(ctx, query, args...)
		}
		stmt, err := c.PrepareContext(context.WithoutCancel(ctx), query) //nolint:sqlclosecheck // endCopy does
		if err != nil {
			return nil, err
		}
		s.copy = &copyIn{query, stmt}
	}
	result, err := s.copy.stmt.ExecContext(ctx, args...)
	if len(args) == 0 || err != nil {
		_ = s.copy.stmt.Close() // it has ended with that result
		s.copy = nil
	}
	return result, err
}

func (c copying) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := c.s.endCopy(); err != nil {
		return nil, err
	}
	return c.Tx.QueryContext(ctx, query, args...)
}

// endCopy finishes a load that is under way, as closing its statement would on a bare pool.
func (s *session) endCopy() error {
	load := s.copy
	if s.copy = nil; load == nil {
		return nil
	}
	_, err := load.stmt.Exec()
	_ = load.stmt.Close() // which has nothing left to send
	return err
}

func hasPgxOption(args []any) bool {
	return len(args) > 0 && args[0] != nil && reflect.TypeOf(args[0]).String() == "pgx.QueryExecMode"
}

// forDriver drops the option for pgx that GORM's migrator passes to any PostgreSQL driver.
func (p *pool) forDriver(args []any) []any {
	if hasPgxOption(args) && !p.pgx {
		return args[1:]
	}
	return args
}
