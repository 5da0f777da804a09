package datasource

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
)

// endTimeout bounds a commit or rollback, which the caller cannot cancel.
const endTimeout = 30 * time.Second

var errNoAnswer = fmt.Errorf("the database has not answered in %v", endTimeout)

// A session is a transaction on the database, which its savepoints share.
type session struct {
	tx      *sql.Tx // or else
	native  native.Conn
	source  *source // a replica only if the transaction is read-only
	pool    *pool
	options sql.TxOptions

	lease     lease // if the connection had to be taken beforehand
	queryOnly bool  // that has been made so

	cancel context.CancelFunc // of the context that tx was begun with
	unlink func() bool        // that context from the caller's
	idle   func()             // lets the table of receipts use SQLite again
	closed atomic.Bool

	// turn is held until a statement's error has been observed, or else one that waited
	// for the connection would run after the rollback.
	turn    sync.Mutex
	copy    *copyIn
	broken  atomic.Pointer[error] // why it must not go on
	aborted atomic.Pointer[error] // why PostgreSQL refuses all but a rollback
	demoted atomic.Bool           // its server, a primary, has refused to write

	savepoints   atomic.Int64
	begun, ended atomic.Int64 // statements, in any savepoint or none
	mu           sync.Mutex
	receipt      *receipt.Receipt
	undone       []*txn.Outcome // of savepoints that were rolled back
	watched      []*sql.Rows    // whose errors have not been looked at
}

func openSession(ctx context.Context, to destination, options sql.TxOptions) (*session, error) {
	if !options.ReadOnly || options.Isolation >= sql.LevelSerializable { // which a standby cannot give
		to.source = to.source.primary
	}
	return onPool(ctx, to, func(p *pool) (*session, error) {
		if p.table != nil && !options.ReadOnly {
			p.table.Prepare(ctx)
		}
		s := &session{source: to.source, pool: p, options: options, idle: p.table.Busy(!options.ReadOnly)}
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
	if s.pool.native != nil {
		return s.beginNative(ctx)
	}
	mayBeSQLite := s.options.ReadOnly && !s.pool.notSQLite.Load()
	for range maxStale {
		switch s.lease, err = s.pool.lease(ctx, mayBeSQLite); {
		case err != nil:
			return err
		case mayBeSQLite:
			err = s.beginQueryOnly(ctx, own)
		case s.lease.conn != nil:
			s.tx, err = s.lease.conn.BeginTx(own, &s.options)
		default:
			s.tx, err = s.pool.db.BeginTx(own, &s.options)
		}
		if !errors.Is(err, driver.ErrBadConn) {
			break
		}
		stale := s.lease.end(err, false)
		if s.lease = (lease{}); !stale {
			break
		}
	}
	return err
}

// end commits or rolls back, and frees the connection.
func (s *session) end(commit bool) error {
	if s.unlink(); s.native != nil {
		return s.endNative(commit)
	}
	if s.pool.dialect() == dialect.SQLite { // which has no server to wait for
		return s.commitOrRollBack(commit)
	}
	if s.pool.pgx { // which gives up when the transaction's context ends
		timer := time.AfterFunc(endTimeout, s.cancel)
		err := s.commitOrRollBack(commit)
		if !timer.Stop() && err != nil {
			return errNoAnswer
		}
		return err
	}
	// Others wait until the server answers or the connection breaks.
	ended := make(chan error, 1)
	go func() { ended <- s.commitOrRollBack(commit) }()
	select {
	case err := <-ended:
		return err
	case <-time.After(endTimeout):
		s.cancel()
		return errNoAnswer
	}
}

func (s *session) commitOrRollBack(commit bool) error {
	defer s.close()
	if commit {
		return s.tx.Commit()
	}
	return s.tx.Rollback()
}

func (s *session) close() {
	s.unlink()
	s.cancel()
	if s.queryOnly {
		s.undoQueryOnly()
	}
	if s.lease.end(nil, false); s.native != nil {
		s.native.Release()
	}
	if s.demoted.Load() {
		s.pool.shed(context.Background())
	}
	s.closed.Store(true)
	s.idle()
	s.source.release()
}

// control runs a savepoint statement, also for a caller that has given up.
func (s *session) control(ctx context.Context, statement string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endTimeout)
	defer cancel()
	_, err := receiptConn{s}.Exec(ctx, statement)
	return err
}
