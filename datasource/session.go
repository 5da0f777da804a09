package datasource

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
)

// endTimeout bounds a commit or rollback, which the caller cannot cancel.
const endTimeout = 30 * time.Second

// A session is a transaction on the database, which its savepoints share.
type session struct {
	tx      *sql.Tx
	source  *source // a replica only if the transaction is read-only
	pool    *pool
	options sql.TxOptions

	conn      *sql.Conn // if it had to be taken beforehand
	queryOnly bool      // conn has been made so

	cancel context.CancelFunc    // of the context that tx was begun with
	unlink func() bool           // that context from the caller's
	broken atomic.Pointer[error] // why it must not go on
	closed atomic.Bool

	savepoints   atomic.Int64
	begun, ended atomic.Int64 // statements, in any savepoint or none
	mu           sync.Mutex
	undone       []*weft.Outcome // of savepoints that were rolled back
}

func openSession(ctx context.Context, to destination, options sql.TxOptions) (*session, error) {
	if !options.ReadOnly {
		to.source = to.source.primary
	}
	return onPool(ctx, to, func(p *pool) (*session, error) {
		s := &session{source: to.source, pool: p, options: options}
		s.source.hold()
		// A caller who gives up rolls the transaction back, until the commit has
		// begun: to interrupt that would leave its outcome unknown.
		var own context.Context
		own, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
		s.unlink = context.AfterFunc(ctx, s.cancel)
		if err := s.begin(ctx, own); err != nil {
			s.close()
			return nil, errors.Join(err, ctx.Err())
		}
		return s, nil
	})
}

func (s *session) begin(ctx, own context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.conn, err = s.pool.second(ctx); err != nil {
		return err
	}
	if s.options.ReadOnly && isSQLite(s.pool.db) { // whose drivers accept the option, and write all the same
		if err := s.makeQueryOnly(ctx); err != nil {
			return err
		}
	}
	if s.conn != nil {
		s.tx, err = s.conn.BeginTx(own, &s.options)
	} else {
		s.tx, err = s.pool.db.BeginTx(own, &s.options)
	}
	return err
}

func isSQLite(db *sql.DB) bool {
	return strings.Contains(strings.ToLower(reflect.TypeOf(db.Driver()).String()), "sqlite")
}

func (s *session) makeQueryOnly(ctx context.Context) (err error) {
	if s.conn == nil {
		if s.conn, err = s.pool.db.Conn(ctx); err != nil {
			return err
		}
	}
	var already bool
	if err := s.conn.QueryRowContext(ctx, "PRAGMA query_only").Scan(&already); err != nil || already {
		return err
	}
	s.queryOnly = true
	_, err = s.conn.ExecContext(ctx, "PRAGMA query_only = ON")
	return err
}

// end commits or rolls back, and frees the connection.
func (s *session) end(commit bool) error {
	defer s.close()
	s.unlink()
	defer time.AfterFunc(endTimeout, s.cancel).Stop()
	if commit {
		return s.tx.Commit()
	}
	if err := s.tx.Rollback(); !errors.Is(err, sql.ErrTxDone) {
		return err
	}
	return nil // the caller's cancellation has done it
}

func (s *session) close() {
	s.unlink()
	s.cancel()
	if s.queryOnly {
		if _, err := s.conn.ExecContext(context.Background(), "PRAGMA query_only = OFF"); err != nil {
			_ = s.conn.Raw(func(any) error { return driver.ErrBadConn }) // which takes it out of the pool
		}
	}
	if s.conn != nil {
		_ = s.conn.Close() // fails only if it is closed already
	}
	s.closed.Store(true)
	s.source.release()
}

// usable fails once the database may have rolled the transaction back by
// itself, since MySQL and SQLite would commit each later statement alone.
func (s *session) usable() error {
	if cause := s.broken.Load(); cause != nil {
		return fmt.Errorf("%w: %w", ErrRolledBack, *cause)
	}
	return nil
}

// inspect looks at a statement's error for such a case. PostgreSQL has none: it
// refuses what follows, until a savepoint is rolled back to.
func (s *session) inspect(ctx context.Context, err error) {
	const deadlock, snapshotConflict = "Error 1213", "Error 1020" // MySQL's and MariaDB's
	ended := ctx.Err() != nil || strings.HasPrefix(err.Error(), deadlock) || strings.HasPrefix(err.Error(), snapshotConflict)
	if !ended && isSQLite(s.pool.db) {
		// Any constraint may be ON CONFLICT ROLLBACK. BEGIN succeeds only if one was.
		_, stillOpen := s.tx.ExecContext(ctx, "BEGIN")
		ended = stillOpen == nil
	}
	if ended {
		s.broken.CompareAndSwap(nil, &err)
	}
}

// control runs a savepoint statement, also for a caller that has given up.
func (s *session) control(ctx context.Context, statement string) error {
	if err := s.usable(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endTimeout)
	defer cancel()
	_, err := s.tx.ExecContext(ctx, statement)
	return err
}
