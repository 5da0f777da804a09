package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/sqlrun"
)

// reserved is the one connection on which [Use] runs its statements. If it asked the pool each
// time, transactions that wait for a limit or a lock could hold all connections, and wait for ever.
type reserved struct {
	database
	writer uint32 // its id in weft_state
	setUp  func(context.Context, *sql.Conn) error

	turn                  chan struct{} // a mutex that is fair, and can be waited for with a deadline
	conn                  *sql.Conn     // nil after a failure
	checked               bool          // setUp has run since the last error, after which the database may be another
	planned               time.Time     // see [reserved.replan]
	appLimit, raisedLimit int           // the pool's limit as the application wants it, and as the store has left it
	closed                bool
}

// use lends work the connection. It calls work again after a conflict with another node's statement,
// and once if the connection breaks. The caller's context ends only the wait, since cancelling a
// statement would close its connection.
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
	kept := r.conn != nil
	err := r.try(bounded, work)
	if kept && r.conn == nil && bounded.Err() == nil { // it may only have been idle for too long
		err = r.try(bounded, work)
	}
	if err != nil {
		return r.failed(bounded, err)
	}
	return nil
}

func (r *reserved) try(ctx context.Context, work func(context.Context, *sql.Conn) error) error {
	err := sqlrun.Retry(ctx, func() error {
		if err := r.connect(ctx); err != nil {
			return err
		}
		return work(ctx, r.conn)
	})
	if r.checked = err == nil; err != nil && r.conn != nil && (!isRefusal(err) || ctx.Err() != nil) {
		sqlrun.Discard(r.conn) // it may be broken, or in a transaction, or lead to a former primary
		r.conn = nil
	}
	return err
}

func (r *reserved) connect(ctx context.Context) (err error) {
	if r.closed {
		return weft.ErrStopped
	}
	if stats := r.db.Pool.Stats(); stats.MaxOpenConnections == 0 || r.raisedLimit == 0 || stats.MaxOpenConnections < r.raisedLimit {
		r.appLimit = stats.MaxOpenConnections
		r.allow(r.appLimit)
	}
	if r.conn == nil {
		// A transaction may have taken the place of the last connection, and others may be waiting.
		r.allow(max(r.appLimit, r.db.Pool.Stats().OpenConnections))
		r.conn, err = r.db.Pool.Conn(ctx)
		if r.allow(r.appLimit); err != nil {
			return err
		}
	}
	if !r.checked {
		err = r.setUp(ctx, r.conn)
		r.checked = err == nil
	}
	return err
}

// allow leaves room for the store beside so many of the application's connections, if the pool has a limit.
func (r *reserved) allow(n int) {
	if r.raisedLimit = 0; r.appLimit > 0 {
		r.raisedLimit = n + 1
		r.db.Pool.SetMaxOpenConns(r.raisedLimit)
	}
}

// replan makes PostgreSQL plan its statements again, for a table that can grow quickly. It would
// otherwise keep a plan that it made while the table was nearly empty, and scan all of it until the
// next analysis.
func (r *reserved) replan(ctx context.Context, conn *sql.Conn) (err error) {
	if r.dialect == postgres && time.Since(r.planned) >= time.Second {
		r.planned = time.Now()
		_, err = r.db.Exec(ctx, conn, "DISCARD PLANS")
	}
	return err
}

// close goes on in the background if ctx ends first. The work that it waits for has a deadline.
func (r *reserved) close(ctx context.Context) error {
	done := make(chan error, 1)
	go func() {
		r.turn <- struct{}{}
		defer func() { <-r.turn }()
		done <- r.release()
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(closeGrace):
		return ctx.Err()
	}
}

// closeGrace is enough if no statement is running.
const closeGrace = 20 * time.Millisecond

func (r *reserved) release() error {
	if r.closed = true; r.conn != nil {
		_ = r.conn.Close() // fails only if it is closed already
	}
	if r.raisedLimit > 0 && r.db.Pool.Stats().MaxOpenConnections == r.raisedLimit {
		r.db.Pool.SetMaxOpenConns(r.appLimit)
	}
	if r.dialect == sqlite { // the pool is the store's own
		return r.db.Pool.Close()
	}
	return nil
}
