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

// routed is the backend of the *sql.Stmt and *sql.Tx that a DB returns.
type routed struct{ *DB }

func (r routed) Begin(ctx context.Context, options sql.TxOptions) (sqlfacade.Tx, error) {
	outer, err := r.current(ctx, options)
	if err != nil {
		return nil, err
	}
	l, err := r.beginForLibrary(ctx, outer, options)
	if err != nil {
		return nil, err
	}
	return l, nil
}

func (r routed) Ping(ctx context.Context) error {
	to, err := r.destination(ctx)
	if err != nil {
		return err
	}
	return markDown(ctx, to.source.primaryPool().ping(ctx))
}

// beginForLibrary begins a transaction or, unless outer is nil, a savepoint in that.
func (db *DB) beginForLibrary(ctx context.Context, outer *transaction, options sql.TxOptions) (_ *libraryTx, err error) {
	var tx *transaction
	if outer == nil {
		ctx, tx, err = db.begin(ctx, options)
	} else {
		if ctx, tx, err = outer.nest(ctx, options); err == nil {
			outer.outcome.NoteSavepoint(tx.savepoint) // as the calls inside it have the outer context
		}
	}
	if err != nil {
		return nil, err
	}
	ctx = (*pin)(nil).Enter(ctx) // its hooks get a connection of their own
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
	return statementOfLibrary(ctx, l, execWork(ctx, query, args))
}

func (l *libraryTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return statementOfLibrary(ctx, l, queryWork(ctx, query, l.tx.pool.forDriver(args)))
}

func statementOfLibrary[T any](ctx context.Context, l *libraryTx, w work[T]) (T, error) {
	result, err := statementIn(ctx, l.tx, l.enter(ctx), w)
	if name, rollback := sqlrun.Savepoint(w.query); name != "" && err == nil {
		l.follow(name, rollback)
	}
	return result, err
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
