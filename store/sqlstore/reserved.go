package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

// reserved is the one connection on which [Use] runs its statements. If it asked the pool each
// time, transactions that wait for a limit or a lock could hold all connections, and wait for ever.
type reserved struct {
	database
	writer uint32                      // its id in weft_state
	setUp  func(context.Context) error // before each new connection, since the database may have been replaced

	turn   chan struct{} // a mutex that is fair, and can be waited for with a deadline
	conn   *sql.Conn     // nil after a failure
	raised bool          // the pool's limit
	closed bool
}

// use lends work the connection, and calls it again if it clashes with another node's. The caller's
// context ends only the wait, since a statement that is cancelled takes its connection with it.
func (r *reserved) use(ctx context.Context, work func(context.Context, *sql.Conn) error) error {
	bounded, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.db.Timeout)
	defer cancel()
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return ctx.Err()
	case <-bounded.Done():
		return fmt.Errorf("sqlstore: the requests ahead are still waiting for the database: %w", bounded.Err())
	}
	err := sqlrun.Retry(bounded, func() error {
		if err := r.connect(bounded); err != nil {
			return err
		}
		return work(bounded, r.conn)
	})
	if err == nil {
		return nil
	}
	if r.conn != nil { // it may be broken, or in a transaction, or lead to a former primary
		sqlrun.Discard(r.conn)
		r.conn = nil
	}
	return r.failed(bounded, err)
}

func (r *reserved) connect(ctx context.Context) (err error) {
	if r.closed {
		return weft.ErrStopped
	}
	// The application keeps as many connections as it has asked for, even if it sets its one later.
	if limit := r.db.Pool.Stats().MaxOpenConnections; r.dialect != sqlite && (limit == 1 || limit > 0 && !r.raised) {
		r.db.Pool.SetMaxOpenConns(limit + 1)
		r.raised = true
	}
	if r.conn != nil {
		return nil
	}
	if err := r.setUp(ctx); err != nil {
		return err
	}
	r.conn, err = r.db.Pool.Conn(ctx)
	return err
}

func (r *reserved) close(ctx context.Context) (err error) {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if r.closed = true; r.conn != nil {
		_ = r.conn.Close() // fails only if it is closed already
	}
	if limit := r.db.Pool.Stats().MaxOpenConnections; r.raised && limit > 1 {
		r.db.Pool.SetMaxOpenConns(limit - 1)
	}
	if r.dialect == sqlite { // the pool is the store's own
		return r.db.Pool.Close()
	}
	return nil
}

// isOutage reports whether the error may pass by itself.
func isOutage(err error) bool {
	return sqlerr.Down(err) || sqlerr.Of(err).Clashed() || errors.Is(err, context.DeadlineExceeded)
}
