package sqlfacade

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
)

// errNoContext is never seen: database/sql prefers the methods that take one.
var errNoContext = errors.New("sqlfacade: called without a context")

type conn struct {
	backend Backend
	session Session // or nil
	tx      Tx
}

func (c *conn) enter(ctx context.Context) context.Context {
	if c.session == nil || c.tx != nil {
		return ctx
	}
	return c.session.Enter(ctx)
}

// IsValid is how database/sql says that it has the connection back.
func (c *conn) IsValid() bool {
	if c.session != nil {
		c.session.Release()
	}
	return true
}

func (c *conn) Ping(ctx context.Context) error { return final(c.backend.Ping(ctx)) }

// ResetSession lets database/sql keep the connection after it has rolled back for a context.
func (*conn) ResetSession(context.Context) error { return nil }

func (c *conn) runner() Runner {
	if c.tx != nil {
		return c.tx
	}
	return c.backend
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	result, err := c.runner().ExecContext(c.enter(ctx), query, unwrap(args)...)
	return result, final(err)
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	inner, err := c.runner().QueryContext(c.enter(ctx), query, unwrap(args)...) //nolint:rowserrcheck,sqlclosecheck // rows does both
	if err != nil {
		return nil, final(err)
	}
	r := &rows{inner: inner}
	if err := r.describe(); err != nil {
		return nil, errors.Join(final(err), r.Close())
	}
	return r, nil
}

// CheckNamedValue leaves arguments as they are, for the real driver to convert.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

func unwrap(named []driver.NamedValue) []any {
	args := make([]any, len(named))
	for i, arg := range named {
		if args[i] = arg.Value; arg.Name != "" {
			args[i] = sql.Named(arg.Name, arg.Value)
		}
	}
	return args
}

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	tx, err := c.backend.Begin(c.enter(ctx), sql.TxOptions{Isolation: sql.IsolationLevel(options.Isolation), ReadOnly: options.ReadOnly})
	if err != nil {
		return nil, final(err)
	}
	c.tx = tx
	return c, nil
}

func (c *conn) Commit() error { return final(c.takeTx().Commit()) }

func (c *conn) Rollback() error { return final(c.takeTx().Rollback()) }

func (c *conn) takeTx() Tx {
	tx := c.tx
	c.tx = nil
	return tx
}

func (c *conn) Prepare(query string) (driver.Stmt, error) { return stmt{c, query}, nil }
func (*conn) Begin() (driver.Tx, error)                   { return nil, errNoContext }
func (c *conn) Close() error                              { c.IsValid(); return nil }

type stmt struct {
	conn  *conn
	query string
}

func (s stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

func (stmt) NumInput() int                              { return -1 }
func (stmt) Exec([]driver.Value) (driver.Result, error) { return nil, errNoContext }
func (stmt) Query([]driver.Value) (driver.Rows, error)  { return nil, errNoContext }
func (stmt) Close() error                               { return nil }
