package pgxsource

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/internal/sqlrun"
)

// A transaction is a [pgx.Tx], or a savepoint in one.
type transaction struct {
	statements
	unwrapped
	begun native.Tx
	conn  *conn
	ended bool
}

// unwrapped has the methods of pgx's own transaction that [transaction] lacks: Conn, LargeObjects,
// and any that pgx adds. It is one level deeper than statements, whose methods therefore win.
type unwrapped struct{ pgx.Tx }

// An openTx refuses statements once the transaction has ended.
type openTx transaction

func (t *openTx) Run(ctx context.Context, s native.Statement) error {
	if t.ended {
		return pgx.ErrTxClosed
	}
	return t.begun.Run(ctx, s)
}

func (t *openTx) Begin(ctx context.Context, options sql.TxOptions) (native.Tx, error) {
	if t.ended {
		return nil, pgx.ErrTxClosed
	}
	return t.begun.Begin(ctx, options)
}

// Commit rolls back if ctx has ended. Once it has begun, ctx cannot interrupt it.
func (t *transaction) Commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil && !t.ended {
		_ = t.Rollback(ctx) // which cannot fail now
		return err
	}
	return t.end(t.begun.Commit)
}

func (t *transaction) Rollback(context.Context) error { return t.end(t.begun.Rollback) }

func (t *transaction) end(how func() error) error {
	if t.ended {
		return pgx.ErrTxClosed
	}
	t.ended = true
	t.conn.CloseRows()
	return how()
}

func (t *transaction) Prepare(ctx context.Context, name, sql string) (description *pgconn.StatementDescription, _ error) {
	err := t.run(ctx, "", sqlrun.Reads, func(c *conn) (_ int64, err error) {
		description, err = c.pgx.Prepare(ctx, name, sql)
		return 0, err
	})
	return description, err
}
