package receipt

import (
	"context"
	"database/sql"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

// A Conn runs statements in one transaction. A data layer implements it.
type Conn interface {
	// Exec returns how many rows the statement has affected.
	Exec(ctx context.Context, statement string, args ...any) (int64, error)
	// Scan reads the first row of a query. It returns [sql.ErrNoRows] if there is none.
	Scan(ctx context.Context, query string, args []any, into ...any) error
}

// An ownConn is the table's pool, or a transaction that the table has begun.
type ownConn struct {
	db sqlrun.DB
	on sqlrun.Session
}

func (t *Table) conn() ownConn { return ownConn{t.setUp.Load().db, t.pool} }

func (c ownConn) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	result, err := c.db.Exec(ctx, c.on, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (c ownConn) Scan(ctx context.Context, query string, args []any, into ...any) error {
	missing := sql.ErrNoRows
	err := c.db.Query(ctx, c.on, query, args, func(rows *sql.Rows) error {
		missing = nil
		return rows.Scan(into...)
	})
	if err != nil {
		return err
	}
	return missing
}

func (t *Table) exec(ctx context.Context, on Conn, statement string, args ...any) (int64, error) {
	statement, args = bind(t.Dialect(), statement, args...)
	return on.Exec(ctx, statement, args...)
}

func (t *Table) scan(ctx context.Context, on Conn, query string, args []any, into ...any) error {
	query, args = bind(t.Dialect(), query, args...)
	return on.Scan(ctx, query, args, into...)
}

func (c ownConn) query(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	query, args = bind(c.db.Dialect, query, args...)
	return c.db.Query(ctx, c.on, query, args, scan)
}

// byID names the table for a statement that finds rows by their ids. MySQL would scan a
// small table instead, and so lock all of it.
func (t *Table) byID() string {
	if t.Dialect() == dialect.MySQL {
		return "weft_receipt FORCE INDEX (PRIMARY)"
	}
	return "weft_receipt"
}

func (t *Table) deleteByID() string {
	return "DELETE " + sqlrun.Pick(t.Dialect(), "", "weft_receipt ", "") + "FROM " + t.byID()
}

// On PostgreSQL, the table's own transactions have these settings. Without the first it would
// keep a plan that it made while the table was nearly empty, and scan all of it in a burst.
// The second frees the rows of a node that hangs.
const postgresBegin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off; SET LOCAL idle_in_transaction_session_timeout = '3s'"

func (t *Table) transact(ctx context.Context, work func(context.Context, ownConn) error) error {
	return t.transactAfter(ctx, sqlrun.Pick(t.Dialect(), postgresBegin, "BEGIN", "BEGIN IMMEDIATE"), work)
}

// batch runs statements that need be neither atomic nor durable.
func (t *Table) batch(ctx context.Context, work func(context.Context, ownConn) error) error {
	return t.transactAfter(ctx, sqlrun.Pick(t.Dialect(), postgresBegin+"; SET LOCAL synchronous_commit = off", "", "BEGIN IMMEDIATE"), work)
}

func (t *Table) transactAfter(ctx context.Context, begin string, work func(context.Context, ownConn) error) (err error) {
	if conn := t.conn(); begin == "" {
		err = work(ctx, conn)
	} else {
		err = conn.db.Transact(ctx, begin, func(ctx context.Context, on sqlrun.Session) error { return work(ctx, ownConn{conn.db, on}) })
	}
	if sqlerr.Of(err).ReadOnly() {
		sqlrun.Shed(ctx, t.pool)
	}
	return err
}
