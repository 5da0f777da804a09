// Package native joins package datasource to a driver's own pool, such as pgx's. datasource
// decides where a statement runs and follows what it writes, and the driver's package runs it.
package native

import (
	"context"
	"database/sql"
	"errors"

	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/receipt"
)

// A Pool is a driver's own. The driver of a source's sql.DB implements it, and that sql.DB
// then serves only weft's background work.
type Pool interface {
	Acquire(context.Context) (Conn, error)
	Stats() sql.DBStats
	// Reset drops the connections, which after a failover lead to the old primary.
	Reset()
}

// A Conn is one connection.
type Conn interface {
	receipt.Conn
	Begin(context.Context, sql.TxOptions) error
	// End commits or rolls back. It returns [ErrAborted] for a commit that the server has made a rollback.
	End(ctx context.Context, commit bool) error
	// CloseRows closes results that were left open.
	CloseRows()
	// Release gives the connection back, as soon as its results are closed.
	Release()
}

// ErrAborted is the cause of a commit that has failed for an earlier statement.
var ErrAborted = errors.New("a statement in it has failed")

// A Statement is work on one connection.
type Statement struct {
	Text   string
	Effect sqlrun.Effect // counts if there is no Text
	// Run returns how many rows have changed, or any positive number if some may have.
	Run func(Conn) (int64, error)
}

// A Runner runs statements, and begins transactions or savepoints that a library ends by hand.
type Runner interface {
	Run(context.Context, Statement) error
	Begin(context.Context, sql.TxOptions) (Tx, error)
}

// A Tx is a library's transaction.
type Tx interface {
	Runner
	Commit() error
	Rollback() error
}

// An Engine is an App's datasource, which provides it as a resource.
type Engine interface {
	Runner
	// Report says what has come of a statement outside a transaction, if that was not known when
	// it returned. It returns the error for the caller.
	Report(ctx context.Context, effect sqlrun.Effect, rows int64, err error) error
	// InTransaction reports whether the context's statements are in one.
	InTransaction(context.Context) bool
}
