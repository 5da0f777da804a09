// Package sqlfacade makes a *sql.DB that holds no connections, and hands each
// statement to a Backend.
//
// sql.Stmt, sql.Tx and sql.Row are structs that only database/sql can fill in.
// A driver is the one way to get such values with behaviour of one's own.
package sqlfacade

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
)

// A Runner runs statements.
type Runner interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// A Backend does the work of a facade.
type Backend interface {
	Runner
	Begin(context.Context, sql.TxOptions) (Tx, error)
	Ping(context.Context) error
}

// A Session is what the statements of one sql.Conn share.
type Session interface {
	// Enter returns the context in which the Backend gets a statement.
	Enter(context.Context) context.Context
	// Release is called each time that the connection goes back to the facade's pool.
	Release()
}

// A Tx is a Backend's transaction.
type Tx interface {
	Runner
	driver.Tx
}

// Open returns the facade of a Backend. newSession may be nil.
func Open(backend Backend, newSession func() Session) *sql.DB {
	db := sql.OpenDB(connector{backend: backend, newSession: newSession})
	db.SetMaxIdleConns(64) // they cost next to nothing, and keep their statements
	return db
}

// FailedRow returns a Row whose Scan and Err return err.
func FailedRow(err error) *sql.Row {
	db := sql.OpenDB(connector{err: err})
	row := db.QueryRowContext(context.Background(), "")
	_ = db.Close() // there is no connection to close
	return row
}

type connector struct {
	backend    Backend
	newSession func() Session
	err        error
}

func (c connector) Connect(context.Context) (driver.Conn, error) {
	if c.err != nil {
		return nil, c.err
	}
	if c.newSession == nil {
		return &conn{backend: c.backend}, nil
	}
	return &conn{backend: c.backend, session: c.newSession()}, nil
}

func (c connector) Driver() driver.Driver { return c }

func (c connector) Open(string) (driver.Conn, error) { return c.Connect(context.Background()) }

// final keeps database/sql from running a statement again on the facade: the
// real pool has retried already, or was right not to.
func final(err error) error {
	if errors.Is(err, driver.ErrBadConn) {
		return errors.New(err.Error())
	}
	return err
}
