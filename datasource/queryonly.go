package datasource

import (
	"context"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

// beginQueryOnly begins a read-only transaction on what may be SQLite, whose drivers
// accept that option and write all the same. The database itself is asked, since
// another driver, such as a tracing one, may wrap its own.
func (s *session) beginQueryOnly(ctx, own context.Context) (err error) {
	var already bool
	askErr := s.lease.conn.QueryRowContext(ctx, "PRAGMA query_only").Scan(&already)
	if askErr != nil && (ctx.Err() != nil || sqlerr.Of(askErr).From == dialect.SQLite) {
		return askErr
	}
	switch s.tx, err = s.lease.conn.BeginTx(own, &s.options); {
	case err != nil || already:
	case askErr != nil: // on a connection that works
		s.pool.notSQLite.Store(true)
	default: // only now, as it would refuse BEGIN IMMEDIATE
		s.queryOnly = true
		_, err = s.tx.ExecContext(ctx, "PRAGMA query_only = ON")
	}
	return err
}

func (s *session) undoQueryOnly() {
	if _, err := s.lease.conn.ExecContext(context.Background(), "PRAGMA query_only = OFF"); err != nil {
		sqlrun.Discard(s.lease.conn)
	}
}
