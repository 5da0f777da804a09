package datasource

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/internal/sqlrun"
)

var (
	errNotNative = errors.New("datasource: this source is a sql.DB; run the statement on the DB of package datasource")
	errNotSQL    = errors.New("datasource: the transaction is on a pgx pool, which database/sql cannot join; run the statement on the DB of package pgxsource")
)

// engine is the DB as a [native.Engine].
type engine struct{ db *DB }

func nativeWork(s native.Statement) work[driver.RowsAffected] {
	return work[driver.RowsAffected]{query: s.Text, known: s.Effect, onNative: func(conn native.Conn) (driver.RowsAffected, error) {
		n, err := s.Run(conn)
		return driver.RowsAffected(n), err
	}}
}

func (e engine) Run(ctx context.Context, s native.Statement) error {
	_, err := statement(ctx, e.db, nativeWork(s))
	return err
}

func (e engine) Report(ctx context.Context, effect sqlrun.Effect, rows int64, err error) error {
	if effect != sqlrun.Reads {
		err = noteOutcome(ctx, effect, driver.RowsAffected(rows), err)
	}
	return markDown(ctx, err)
}

func (e engine) InTransaction(ctx context.Context) bool {
	tx, _ := e.db.current(ctx, sql.TxOptions{ReadOnly: true})
	return tx != nil
}

func (e engine) Begin(ctx context.Context, options sql.TxOptions) (native.Tx, error) {
	outer, err := e.db.current(ctx, options)
	if err != nil {
		return nil, err
	}
	return e.db.beginNative(ctx, outer, options)
}

func (db *DB) beginNative(ctx context.Context, outer *transaction, options sql.TxOptions) (native.Tx, error) {
	l, err := db.beginForLibrary(ctx, outer, options)
	if err != nil {
		return nil, err
	}
	l.begun = context.WithoutCancel(l.begun) // in pgx, the context is only for the beginning
	return nativeTx{l, db}, nil
}

type nativeTx struct {
	*libraryTx
	db *DB
}

func (t nativeTx) Run(ctx context.Context, s native.Statement) error {
	_, err := statementOfLibrary(ctx, t.libraryTx, nativeWork(s))
	return err
}

func (t nativeTx) Begin(ctx context.Context, _ sql.TxOptions) (native.Tx, error) {
	return t.db.beginNative(ctx, t.tx, t.tx.options)
}

// onNative runs a statement that belongs to no transaction. reached is false if it got no connection.
func onNative[T any](ctx context.Context, p *pool, w work[T]) (result T, reached bool, _ error) {
	conn, err := p.acquire(ctx)
	if err != nil {
		return result, false, err
	}
	defer conn.Release()
	result, err = w.onNative(conn)
	return result, true, err
}

func (p *pool) acquire(ctx context.Context) (native.Conn, error) {
	if p.native == nil {
		return nil, errNotNative
	}
	conn, limited, err := withinLimit(ctx, p, p.native.Acquire)
	if !limited {
		return p.native.Acquire(ctx)
	}
	return conn, err
}

func (s *session) beginNative(ctx context.Context) (err error) {
	if s.native, err = s.pool.acquire(ctx); err != nil {
		return err
	}
	return s.native.Begin(ctx, s.options)
}

func (s *session) endNative(commit bool) error {
	defer s.close()
	ctx, cancel := context.WithTimeout(context.Background(), endTimeout)
	defer cancel()
	s.turn.Lock()
	defer s.turn.Unlock()
	return s.native.End(ctx, commit)
}
