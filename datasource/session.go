package datasource

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
)

const (
	// secondConnectionWait is how long a call that holds one of a pool's
	// connections waits for another. If all holders do so, they wait for ever.
	secondConnectionWait = time.Second
	// endTimeout bounds a commit or rollback, which the caller cannot cancel.
	endTimeout = 30 * time.Second
)

// ErrPoolExhausted is returned for a new transaction inside another, when the
// pool has no second connection for it.
var ErrPoolExhausted error = &weft.Error{
	Code: weft.Unavailable, Message: "the database is busy",
	Cause: errors.New("datasource: a transaction inside another found the pool exhausted; raise SetMaxOpenConns, or run it after the commit"),
}

// A session is a transaction on the database, which its savepoints share.
type session struct {
	tx      *sql.Tx
	source  *source // a replica only if the transaction is read-only
	pool    *pool
	options sql.TxOptions

	conn      *sql.Conn // if it had to be taken beforehand
	queryOnly bool      // conn has been made so

	cancel     context.CancelFunc // of the context that tx was begun with
	unlink     func() bool        // that context from the caller's
	savepoints atomic.Int64
	broken     atomic.Pointer[error] // why the database may have ended it by itself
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
	if s.options.ReadOnly && ignoresReadOnly(s.pool.db) {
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

// second returns a connection if the call holds one of the pool's already and
// might wait for ever. Otherwise it returns nil.
func (p *pool) second(ctx context.Context) (*sql.Conn, error) {
	held := 0
	for tx := range weft.Transactions[*Tx](ctx) {
		if tx.pool == p && tx.parent == nil {
			held++
		}
	}
	if held == 0 {
		return nil, nil
	}
	switch limit := p.db.Stats().MaxOpenConnections; {
	case limit == 0:
		return nil, nil
	case held >= limit:
		return nil, ErrPoolExhausted
	}
	limited, cancel := context.WithTimeout(ctx, secondConnectionWait)
	defer cancel()
	conn, err := p.db.Conn(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, ErrPoolExhausted
	}
	return conn, err
}

// ignoresReadOnly is true of SQLite's drivers, which accept the option and
// write all the same.
func ignoresReadOnly(db *sql.DB) bool {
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

// inspect looks at a statement's error for such a case: an interruption, or
// MySQL's deadlock. PostgreSQL's can be recovered from at a savepoint.
func (s *session) inspect(ctx context.Context, err error) {
	if ctx.Err() != nil || strings.HasPrefix(err.Error(), "Error 1213") {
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
