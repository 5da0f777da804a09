package txn

import (
	"context"
	"database/sql"
)

// A Manager runs the transactions of one data layer. Package tx applies the
// propagation rules on top of it. Its methods are safe for concurrent use.
type Manager interface {
	// Current returns the transaction in ctx that work with the given options would
	// join, or nil. See [All].
	Current(context.Context, sql.TxOptions) (Tx, error)
	// Transact calls fn in a new transaction, with a context from [Begin]. It commits
	// unless fn fails or panics, and then settles the [Outcome].
	Transact(ctx context.Context, options sql.TxOptions, fn func(context.Context) error) error
}

// A Tx is an open transaction that more work can become part of.
type Tx interface {
	// Join calls fn as part of the transaction, which must not commit if fn fails
	// or panics.
	Join(ctx context.Context, options sql.TxOptions, fn func(context.Context) error) error
	// Nest calls fn in a savepoint, so that a failure undoes only fn's work. A data
	// layer without savepoints returns an error that says so.
	Nest(ctx context.Context, options sql.TxOptions, fn func(context.Context) error) error
}
