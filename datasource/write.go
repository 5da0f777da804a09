package datasource

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/txn"
)

// write runs a statement that may write and belongs to no transaction, and reports what
// came of it.
func write[T any](ctx context.Context, p *pool, effect sqlrun.Effect, w work[T]) (result T, err error) {
	if err := ctx.Err(); err != nil {
		return result, err
	}
	reached := true
	switch {
	case w.onNative != nil:
		result, reached, err = onNative(ctx, p, w)
	case p.dialect() == dialect.SQLite:
		result, err = statementOn(ctx, p, w)
	default:
		result, reached, err = sendOnce(ctx, p, effect, w.onSQL)
	}
	if reached {
		err = noteOutcome(ctx, effect, result, err)
	}
	return result, err
}

// noteOutcome reports a write, or one in doubt, to package txn. It returns the error for the
// caller.
func noteOutcome(ctx context.Context, effect sqlrun.Effect, result any, err error) error {
	switch {
	case unanswered(ctx, err):
		if txn.NoteWriteInDoubt(ctx); sqlerr.Down(err) {
			return fmt.Errorf("%w: %w", err, ErrInDoubt)
		}
	case wrote(effect, result, err):
		txn.NoteWrite(ctx, nil)
	}
	return err
}

// sendOnce takes a connection itself. The pool would send the statement again if its driver
// called the connection bad, which lib/pq does even after sending. reached is false if the
// statement has surely had no effect.
func sendOnce[T any](ctx context.Context, p *pool, effect sqlrun.Effect, run func(executor) (T, error)) (result T, reached bool, err error) {
	_, isExec := any(&result).(*sql.Result)
	for range maxStale {
		var l lease
		if l, err = p.lease(ctx, true); err != nil {
			return result, false, err
		}
		// A pinned session that has been used may be in a transaction of its own.
		if isExec && p.dialect() == dialect.MySQL && effect == sqlrun.ChangesRows && ctx.Done() != nil && (l.pin == nil || !l.pin.used) {
			result, reached, err = sendInTransaction(ctx, l.conn, run)
		} else {
			result, err = run(l.conn)
			reached = !p.resendsSafely() || !errors.Is(err, driver.ErrBadConn)
		}
		if !l.end(err, !isExec) || reached {
			break
		}
	}
	return result, reached, err
}

// sendInTransaction wraps a statement in a transaction. MySQL goes on running a statement that
// its client has cancelled. Without the transaction, that would take effect after the call's
// evictions and the release of its lock.
func sendInTransaction[T any](ctx context.Context, conn *sql.Conn, run func(executor) (T, error)) (result T, reached bool, err error) {
	if _, err = conn.ExecContext(ctx, "BEGIN"); err == nil {
		result, err = run(conn)
	}
	end := "COMMIT"
	if err != nil {
		end = "ROLLBACK"
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endTimeout)
	defer cancel()
	if _, endErr := conn.ExecContext(ctx, end); endErr != nil {
		if sqlrun.Discard(conn); err == nil {
			return result, true, endErr
		}
	}
	return result, err == nil, err
}

// unanswered reports whether a statement has failed without an answer from the database.
func unanswered(ctx context.Context, err error) bool {
	switch {
	case err == nil:
		return false
	case ctx.Err() != nil || sqlerr.Down(err):
		return true
	}
	unsent := errors.Is(err, ErrPoolExhausted) || strings.HasPrefix(err.Error(), "sql: ") || strings.Contains(err.Error(), "failed to encode")
	return sqlerr.Of(err).From == 0 && !unsent
}

// wrote reports whether a statement that the database has answered may have changed anything.
func wrote(effect sqlrun.Effect, result any, err error) bool {
	switch from := sqlerr.Of(err).From; {
	case effect == sqlrun.Reads:
		return false
	case err != nil: // a script or a procedure may have got part of the way, except on PostgreSQL
		return effect == sqlrun.Unknown && from != 0 && from != dialect.Postgres
	}
	if result, ok := result.(sql.Result); ok && effect == sqlrun.ChangesRows {
		n, err := result.RowsAffected()
		return n > 0 || err != nil
	}
	return true
}
