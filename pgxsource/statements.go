package pgxsource

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/internal/sqlrun"
)

// statements are what a DB and its transactions have in common.
type statements struct {
	runner native.Runner
	engine native.Engine // nil in a transaction
}

func (s *statements) run(ctx context.Context, text string, effect sqlrun.Effect, work func(*conn) (int64, error)) error {
	return s.runner.Run(ctx, native.Statement{Text: text, Effect: effect, Run: func(on native.Conn) (int64, error) {
		c := on.(*conn)
		if err := c.ready(); err != nil {
			return 0, err
		}
		return work(c)
	}})
}

// Exec is [pgxpool.Pool.Exec] on the context's route.
func (s *statements) Exec(ctx context.Context, sql string, args ...any) (tag pgconn.CommandTag, _ error) {
	err := s.run(ctx, sql, sqlrun.Reads, func(c *conn) (_ int64, err error) {
		tag, err = c.pgx.Exec(ctx, sql, args...)
		return tag.RowsAffected(), err
	})
	return tag, err
}

// Query is [pgxpool.Pool.Query] on the context's route. It waits for the first row, so that
// it can tell what the statement has done.
func (s *statements) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	r := &rows{}
	r.err = s.run(ctx, sql, sqlrun.Reads, func(c *conn) (int64, error) {
		r.Rows, _ = c.pgx.Query(ctx, sql, args...) // its rows have its error
		if !r.Rows.Next() {
			if r.Rows.Err() == nil {
				r.columns = slices.Clone(r.Rows.FieldDescriptions())
			}
			return r.CommandTag().RowsAffected(), r.Rows.Err()
		}
		r.conn, r.unread = c, true
		c.setOpen(r.Close)
		return 1, nil
	})
	if r.Rows == nil {
		r.Rows, _ = pgx.FailedBatchResults(new(pgx.Batch), r.err).Query() // pgx's own rows that hold an error
	}
	return r, r.err
}

// QueryRow is [pgxpool.Pool.QueryRow] on the context's route.
func (s *statements) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	r, _ := s.Query(ctx, sql, args...) // its rows have its error
	return row{r}
}

// CopyFrom is [pgxpool.Pool.CopyFrom] on the context's route.
func (s *statements) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, source pgx.CopyFromSource) (n int64, _ error) {
	err := s.run(ctx, "", sqlrun.ChangesRows, func(c *conn) (_ int64, err error) {
		n, err = c.pgx.CopyFrom(ctx, table, columns, source)
		return n, err
	})
	return n, err
}

var errBatchBegins = errors.New("pgxsource: a batch cannot begin a transaction; send it under //weft:tx, or on the result of Begin")

// SendBatch is [pgxpool.Pool.SendBatch] on the context's route.
func (s *statements) SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults {
	if refused := pgx.FailedBatchResults(b, errBatchBegins); refused.Tx() != nil {
		return refused
	}
	effect := sqlrun.Reads
	for _, q := range b.QueuedQueries {
		if sqlrun.EffectOf(q.SQL) != sqlrun.Reads {
			effect = sqlrun.Unknown
			break
		}
	}
	results, atOnce := &batchResults{report: func(err error) error { return err }}, effect
	if s.engine != nil && !s.engine.InTransaction(ctx) { // it is a transaction of its own, which ends with its results
		atOnce, results.report = sqlrun.Reads, func(err error) error { return s.engine.Report(ctx, effect, 1, err) }
	}
	err := s.run(ctx, "", atOnce, func(c *conn) (int64, error) {
		results.BatchResults, results.conn = c.pgx.SendBatch(ctx, b), c
		c.setOpen(func() { _ = results.Close() }) // an error has aborted the transaction
		return 1, nil
	})
	if err != nil {
		return pgx.FailedBatchResults(b, err)
	}
	return results
}

// Begin begins a transaction on the context's route or, inside a transaction, a savepoint. It
// is for code that ends a transaction by hand, as with sqlc's WithTx.
//
// Only statements that are run on the result belong to it. If an advised method runs one, its
// advice waits for the transaction's end, as it does for //weft:tx.
func (s *statements) Begin(ctx context.Context) (pgx.Tx, error) { return s.begin(ctx, sql.TxOptions{}) }

func (s *statements) begin(ctx context.Context, options sql.TxOptions) (pgx.Tx, error) {
	begun, err := s.runner.Begin(ctx, options)
	if err != nil {
		return nil, err
	}
	t := &transaction{begun: begun}
	t.runner = (*openTx)(t)
	if err := t.run(ctx, "", sqlrun.Reads, func(c *conn) (int64, error) { t.conn, t.Tx = c, c.tx; return 0, nil }); err != nil {
		_ = begun.Rollback() // which cannot fail
		return nil, err
	}
	return t, nil
}
