package datasource

import (
	"context"
	"database/sql"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/txn"
)

// maxStale is how many broken connections one statement may skip.
const maxStale = 64

// An executor is a *sql.DB, a *sql.Conn or a *sql.Tx.
type executor interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// A work is a statement, and how to run it on one kind of connection.
type work[T any] struct {
	query    string
	known    sqlrun.Effect // if there is no query
	onSQL    func(executor) (T, error)
	onNative func(native.Conn) (T, error)
}

func (w *work[T]) effect() sqlrun.Effect {
	if w.query == "" {
		return w.known
	}
	return sqlrun.EffectOf(w.query)
}

func execWork(ctx context.Context, query string, args []any) work[sql.Result] {
	return work[sql.Result]{query: query, onSQL: func(on executor) (sql.Result, error) { return on.ExecContext(ctx, query, args...) }}
}

func queryWork(ctx context.Context, query string, args []any) work[*sql.Rows] {
	return work[*sql.Rows]{query: query, onSQL: func(on executor) (*sql.Rows, error) { return on.QueryContext(ctx, query, args...) }}
}

func statement[T any](ctx context.Context, db *DB, w work[T]) (result T, _ error) {
	to, err := db.destination(ctx)
	if err != nil {
		return result, err
	}
	if tx := to.transaction(ctx, false); tx != nil {
		return statementIn(ctx, tx, tx.outcome, w)
	}
	primary, effect := to.source.primaryPool(), sqlrun.Reads
	defer primary.table.Busy(false)()
	if !to.source.isReplica() && (txn.Watched(ctx) || !primary.resendsSafely()) {
		effect = w.effect()
	}
	if effect == sqlrun.Reads {
		result, err = onPool(ctx, to, func(p *pool) (T, error) { return statementOn(ctx, p, w) })
	} else {
		result, err = write(ctx, primary, effect, w)
	}
	if !to.source.isReplica() && sqlerr.Of(err).ReadOnly() {
		primary.shed(ctx)
	}
	return result, markDown(ctx, err)
}

// statementIn runs a statement of the transaction. in is its Outcome, or that of a
// savepoint which a library has set by itself.
func statementIn[T any](ctx context.Context, t *transaction, in *txn.Outcome, w work[T]) (none T, _ error) {
	if err := ctx.Err(); err != nil { // first, as usable would wait for rows that it is closing
		return none, err
	}
	if err := txn.Enter(ctx, in); err != nil {
		return none, err
	}
	result, err := send(ctx, t, w)
	if t.options.ReadOnly {
		return result, err
	}
	if t.pool.dialect() != dialect.SQLite { // a server's functions and triggers can write, whatever the statement says
		in.NoteChange()
	}
	if (txn.Watched(ctx) || !in.Changed()) && wrote(w.effect(), result, err) {
		txn.NoteWrite(ctx, in)
	}
	if err == nil {
		t.follow(in, w.query)
	}
	return result, err
}

func send[T any](ctx context.Context, t *transaction, w work[T]) (result T, err error) {
	t.turn.Lock()
	defer t.turn.Unlock()
	switch err := t.usable(); {
	case err != nil:
		return result, err
	case t.native == nil && w.onSQL == nil:
		return result, errNotNative
	case t.native != nil && w.onNative == nil:
		return result, errNotSQL
	}
	t.begun.Add(1)
	defer t.ended.Add(1)
	for in := t; in.parent != nil; in = in.parent {
		in.own.Add(1)
	}
	if t.native != nil {
		result, err = w.onNative(t.native)
	} else {
		result, err = w.onSQL(t.executor())
	}
	t.observe(ctx, err)
	if rows, ok := any(result).(*sql.Rows); ok && err == nil {
		t.watch(rows)
	}
	return result, markDown(ctx, err)
}
