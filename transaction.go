package weft

import (
	"context"

	"github.com/weft/weft/txn"
)

// InTransaction reports whether ctx is in a transaction that is still open.
func InTransaction(ctx context.Context) bool { return txn.Active(ctx) }

// AfterCommit runs work once the context's transaction has committed, or now if
// there is none. Its context is outside the transaction and is never cancelled.
func AfterCommit(ctx context.Context, work func(context.Context)) { after(ctx, true, work) }

// AfterRollback runs work if the context's transaction is not known to have
// committed, and never if there is none. Its context is as for [AfterCommit].
func AfterRollback(ctx context.Context, work func(context.Context)) { after(ctx, false, work) }

func after(ctx context.Context, onCommit bool, work func(context.Context)) {
	_, writes := txn.Watch(ctx)
	writes.Then(true, func(ctx context.Context, fate txn.Fate, _ bool) {
		if (fate == txn.Committed) == onCommit {
			work(ctx)
		}
	})
}

// WithTransaction announces a transaction that the application runs by itself, on
// a data layer that weft does not know. Advice under the returned context waits for
// it. Roll it back if the Outcome's Check fails, and call Settle after the commit or rollback.
func WithTransaction[T any](ctx context.Context, tx T) (context.Context, *txn.Outcome) {
	return txn.Begin(ctx, tx)
}

// NoteWrite reports a write on a data layer that weft does not know, so that a call which
// fails afterwards still evicts. in is the Outcome from [WithTransaction], or nil outside a
// transaction.
func NoteWrite(ctx context.Context, in *txn.Outcome) { txn.NoteWrite(ctx, in) }
