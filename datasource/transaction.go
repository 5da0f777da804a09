package datasource

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
)

// A transaction is one on the database, or a savepoint in one.
type transaction struct {
	*session
	outcome   *txn.Outcome
	joinedErr atomic.Pointer[error] // the first failure of work that has joined it
	children  atomic.Int64          // savepoints that are open

	// Only for a savepoint.
	parent    *transaction
	savepoint string
	before    int64        // statements of the session that had ended when it was set
	own       atomic.Int64 // statements in it and its descendants
}

// Current implements [txn.Manager], for package tx.
func (db *DB) Current(ctx context.Context, options sql.TxOptions) (txn.Tx, error) {
	tx, err := db.current(ctx, options)
	if tx == nil {
		return nil, err
	}
	return tx, nil
}

// Transact implements [txn.Manager]. Applications call tx.Do.
func (db *DB) Transact(ctx context.Context, options sql.TxOptions, fn func(context.Context) error) error {
	inner, tx, err := db.begin(ctx, options)
	if err != nil {
		return err
	}
	return tx.run(inner, fn)
}

func (db *DB) current(ctx context.Context, options sql.TxOptions) (*transaction, error) {
	to, err := db.destination(ctx)
	if err != nil {
		return nil, err
	}
	return to.transaction(ctx, !options.ReadOnly), nil
}

func (db *DB) begin(ctx context.Context, options sql.TxOptions) (context.Context, *transaction, error) {
	to, err := db.destination(ctx)
	if err != nil {
		return nil, nil, err
	}
	s, err := openSession(ctx, to, options)
	if err != nil {
		return nil, nil, markConflict(markDown(ctx, fmt.Errorf("datasource %q: begin: %w", to.source.name, err)))
	}
	tx := &transaction{session: s}
	ctx, tx.outcome = txn.Begin(keepHolders(ctx), tx)
	return ctx, tx, nil
}

// Join implements [txn.Tx].
func (t *transaction) Join(ctx context.Context, options sql.TxOptions, fn func(context.Context) error) (err error) {
	if err := t.admits(options); err != nil {
		return err
	}
	for innermost := range txn.All[*transaction](ctx) {
		if innermost != t { // another database's lies between, and fn's hooks belong to t
			var outcome *txn.Outcome
			ctx, outcome = txn.Begin(ctx, t)
			outcome.Merge(t.outcome)
		}
		break
	}
	err = weft.ErrPanicking
	defer func() {
		if err != nil {
			t.joinedErr.CompareAndSwap(nil, new(err))
		}
	}()
	return fn(ctx)
}

// admits returns an error if work with these options cannot join t.
func (t *transaction) admits(options sql.TxOptions) error {
	switch {
	case t.options.ReadOnly && !options.ReadOnly:
		return errors.New("datasource: a writing transaction cannot join a read-only one; mark it readonly, or use propagation=new")
	case options.Isolation > t.options.Isolation && (t.options.Isolation != sql.LevelDefault || options.Isolation > sql.LevelReadCommitted):
		return fmt.Errorf("datasource: isolation %v cannot join a transaction at %v; raise the outer one's, or use propagation=new",
			options.Isolation, t.options.Isolation)
	}
	return nil
}

func (t *transaction) run(ctx context.Context, fn func(context.Context) error) (err error) {
	err = weft.ErrPanicking
	defer func() { err = t.finish(ctx, err) }()
	return fn(ctx)
}

// finish commits or, if there is a cause not to, rolls back. It returns the error for the
// caller.
func (t *transaction) finish(ctx context.Context, cause error) error {
	if joinedErr := t.joinedErr.Load(); cause == nil && joinedErr != nil {
		// Only the text is kept: an ignored "not found" must not become the caller's 404.
		cause = fmt.Errorf("%w: %s", ErrRolledBack, (*joinedErr).Error())
	}
	if cause == nil && t.children.Load() > 0 {
		cause = fmt.Errorf("%w: %w", ErrRolledBack, errLeftOpen)
	}
	if t.parent == nil {
		t.turn.Lock()
		cause = cmp.Or(cause, t.endCopy())
		t.turn.Unlock()
		if cause == nil && ctx.Err() == nil {
			cause = t.writeReceipt(ctx)
		}
		if cause == nil {
			cause = t.outcome.Check()
		}
		t.unlink() // before ctx is looked at, so that a commit cannot be cancelled after that
	}
	if cause == nil {
		cause = errors.Join(t.usable(), ctx.Err())
	}
	if cause == nil {
		cause = t.commit(ctx)
	} else {
		t.rollBack(ctx)
	}
	if t.parent == nil {
		return markConflict(cause)
	}
	return cause
}

func (t *transaction) commit(ctx context.Context) error {
	if t.parent != nil {
		return t.release(ctx)
	}
	err, fate := t.end(true), txn.Committed
	if err != nil {
		fate = txn.Unknown
		if refusal := t.refusal(err); refusal != nil {
			err, fate = refusal, txn.RolledBack
		}
	}
	switch known := t.settle(ctx, fate); {
	case known == txn.Committed:
		return nil
	case fate == txn.RolledBack:
		return fmt.Errorf("datasource %q: commit: %w", t.source.name, err)
	case known == txn.RolledBack:
		return unavailable(fmt.Errorf("datasource %q: commit: %w; it has not taken effect", t.source.name, err))
	}
	return unavailable(fmt.Errorf("datasource %q: commit: %w: %w", t.source.name, err, ErrInDoubt))
}

func (t *transaction) rollBack(ctx context.Context) {
	if t.parent != nil {
		t.undo(ctx)
		return
	}
	// A rollback that fails has been done by the caller's cancellation, or by the connection's loss.
	_ = t.end(false)
	t.settle(ctx, txn.RolledBack)
}

// report logs the panics of hooks. The transaction has ended, so they cannot fail it.
func (t *transaction) report(ctx context.Context, err error) {
	if err != nil {
		t.pool.logger.ErrorContext(ctx, "weft: work after a transaction panicked", "error", err)
	}
}
