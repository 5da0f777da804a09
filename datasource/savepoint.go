package datasource

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"

	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/txn"
)

var (
	errLeftOpen = errors.New("a transaction begun inside it is still open; commit or roll back that one first")
	errOverlap  = errors.New("the rollback of a savepoint undid statements that were not its own; " +
		"while one is open, run statements only with its context or on its sql.Tx")
)

// Nest implements [txn.Tx].
func (t *transaction) Nest(ctx context.Context, options sql.TxOptions, fn func(context.Context) error) error {
	inner, nested, err := t.nest(ctx, options)
	if err != nil {
		return err
	}
	return nested.run(inner, fn)
}

func (t *transaction) nest(ctx context.Context, options sql.TxOptions) (context.Context, *transaction, error) {
	if err := errors.Join(t.admits(options), ctx.Err()); err != nil {
		return nil, nil, err
	}
	nested := &transaction{session: t.session, parent: t, before: t.ended.Load()}
	nested.savepoint = "weft_" + strconv.FormatInt(t.savepoints.Add(1), 10)
	if err := t.control(ctx, "SAVEPOINT "+nested.savepoint); err != nil {
		return nil, nil, fmt.Errorf("datasource %q: savepoint: %w", t.source.name, err)
	}
	t.children.Add(1)
	ctx, nested.outcome = t.outcome.BeginSavepoint(ctx, nested)
	return ctx, nested, nil
}

func (t *transaction) release(ctx context.Context) error {
	if err := t.control(ctx, "RELEASE SAVEPOINT "+t.savepoint); err != nil {
		t.undo(ctx)
		return fmt.Errorf("datasource %q: release savepoint: %w", t.source.name, err)
	}
	t.outcome.Merge(t.parent.outcome)
	t.parent.children.Add(-1)
	return nil
}

// undo rolls back to the savepoint. That takes with it whatever else ran on the
// connection meanwhile, and those who ran it believe that it succeeded.
func (t *transaction) undo(ctx context.Context) {
	defer t.parent.children.Add(-1)
	err := t.control(ctx, "ROLLBACK TO SAVEPOINT "+t.savepoint)
	if err == nil && !t.options.ReadOnly && t.begun.Load()-t.before > t.own.Load() {
		err = errOverlap
	}
	if err == nil {
		err = t.control(ctx, "RELEASE SAVEPOINT "+t.savepoint)
	}
	if err != nil {
		t.broken.CompareAndSwap(nil, &err)
	}
	t.noteUndone(t.outcome)
	if undone := t.parent.outcome.RollBackTo(t.savepoint); undone != nil {
		t.noteUndone(undone)
	}
	if t.closed.Load() { // it has outlived the transaction
		t.settleUndone(ctx)
	}
}

// follow keeps up with a statement that sets a savepoint, or rolls back to one.
func (s *session) follow(in *txn.Outcome, statement string) {
	if name, rollback := sqlrun.Savepoint(statement); rollback {
		if undone := in.RollBackTo(name); undone != nil {
			s.noteUndone(undone)
		}
	} else if name != "" {
		in.NoteSavepoint(name)
	}
}

func (s *session) noteUndone(savepoint *txn.Outcome) {
	savepoint.Undo()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.undone = append(s.undone, savepoint)
}

// settleUndone runs the hooks of the savepoints that were rolled back. They have
// waited for the session's end, as they may need its connection or its locks.
func (t *transaction) settleUndone(ctx context.Context) {
	t.mu.Lock()
	undone := t.undone
	t.undone = nil
	t.mu.Unlock()
	for _, outcome := range undone {
		t.report(ctx, outcome.Settle(false))
	}
}
