package datasource

import (
	"context"
	"database/sql"
	"slices"

	"github.com/weft/weft/internal/sqlfacade"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

// routed is what stands behind the *sql.Stmt and *sql.Tx that a DB hands out.
type routed struct{ *DB }

func (r routed) Begin(ctx context.Context, options sql.TxOptions) (sqlfacade.Tx, error) {
	tx, err := r.current(ctx, options)
	switch {
	case err != nil:
	case tx == nil:
		ctx, tx, err = r.begin(ctx, options)
	default:
		ctx, tx, err = tx.nest(ctx, options)
	}
	if err != nil {
		return nil, err
	}
	if err := txn.Enter(ctx, tx.outcome); err != nil {
		return nil, tx.finish(ctx, err)
	}
	return &libraryTx{begun: ctx, tx: tx}, nil
}

// A libraryTx is a transaction that a library ends by hand. The contexts of its statements
// do not show it. database/sql calls its methods one at a time.
type libraryTx struct {
	begun      context.Context
	tx         *transaction
	savepoints []librarySavepoint
}

// A librarySavepoint is one that was set by SQL, as GORM does for a nested Transaction.
type librarySavepoint struct {
	name    string
	outcome *txn.Outcome
}

func (l *libraryTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	result, err := statementIn(ctx, l.tx, l.enter(ctx), query, func(on executor) (sql.Result, error) { return on.ExecContext(ctx, query, args...) })
	if name, rollback := sqlrun.Savepoint(query); name != "" && err == nil {
		l.follow(name, rollback)
	}
	return result, err
}

func (l *libraryTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	args = l.tx.pool.forDriver(args)
	return statementIn(ctx, l.tx, l.enter(ctx), query, func(on executor) (*sql.Rows, error) { return on.QueryContext(ctx, query, args...) })
}

// enter returns the Outcome of a statement. What that reads may never be committed, so a
// cached call that has begun inside the transaction must keep its result to itself.
func (l *libraryTx) enter(ctx context.Context) *txn.Outcome {
	if load := vary.Current(ctx); load != nil && !load.Encloses(l.begun) {
		vary.OnlyForCaller(ctx)
	}
	if n := len(l.savepoints); n > 0 {
		return l.savepoints[n-1].outcome
	}
	return l.tx.outcome
}

func (l *libraryTx) follow(name string, rollback bool) {
	for i, s := range slices.Backward(l.savepoints) {
		if !rollback {
			break
		}
		if s.name == name {
			for _, undone := range l.savepoints[i:] {
				l.tx.noteUndone(undone.outcome)
			}
			l.savepoints = l.savepoints[:i]
			break
		}
	}
	_, outcome := l.tx.outcome.BeginSavepoint(l.begun, l.tx) // one that was rolled back to remains
	l.savepoints = append(l.savepoints, librarySavepoint{name, outcome})
}

func (l *libraryTx) releaseSavepoints() {
	for _, s := range l.savepoints {
		s.outcome.Merge(l.tx.outcome)
	}
}

func (l *libraryTx) Commit() error {
	l.releaseSavepoints()
	return l.tx.finish(l.begun, nil)
}

func (l *libraryTx) Rollback() error {
	l.releaseSavepoints()
	l.tx.rollBack(l.begun)
	return nil
}
