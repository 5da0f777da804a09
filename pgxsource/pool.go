package pgxsource

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/weft/weft/internal/native"
)

// A pool is a [native.Pool], and the connector and driver of a sql.DB on it.
type pool struct {
	driver.Connector
	pgx *pgxpool.Pool
}

func openDB(p *pgxpool.Pool) *sql.DB {
	db := sql.OpenDB(pool{stdlib.GetPoolConnector(p), p})
	db.SetMaxIdleConns(0) // they belong to the pool
	return db
}

func (p pool) Driver() driver.Driver            { return p }
func (p pool) Open(string) (driver.Conn, error) { return p.Connect(context.Background()) }
func (p pool) Reset()                           { p.pgx.Reset() }

func (p pool) Acquire(ctx context.Context) (native.Conn, error) {
	acquired, err := p.pgx.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return &conn{pooled: acquired, pgx: acquired.Conn()}, nil
}

func (p pool) Stats() sql.DBStats {
	s := p.pgx.Stat()
	return sql.DBStats{
		MaxOpenConnections: int(s.MaxConns()), OpenConnections: int(s.TotalConns()), InUse: int(s.AcquiredConns()), Idle: int(s.IdleConns()),
		WaitCount: s.EmptyAcquireCount(), WaitDuration: s.EmptyAcquireWaitTime(),
	}
}

var errBusy = errors.New("pgxsource: the transaction's connection is busy; close its rows or its batch before the next statement")

// A conn is a [native.Conn]. pgx's own must not be used while it has results open, nor after its release.
type conn struct {
	pooled *pgxpool.Conn
	pgx    *pgx.Conn
	tx     pgx.Tx // or nil

	mu       sync.Mutex
	open     func() // closes the results that are open, or is nil
	released bool
}

func (c *conn) ready() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.released:
		return pgx.ErrTxClosed
	case c.open != nil:
		return errBusy
	}
	return nil
}

// setOpen notes results that are open or, with nil, that they are closed.
func (c *conn) setOpen(closer func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open = closer; c.released && closer == nil {
		c.pooled.Release()
	}
}

func (c *conn) Release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.released = true; c.open == nil {
		c.pooled.Release()
	}
}

func (c *conn) CloseRows() {
	c.mu.Lock()
	closer := c.open
	c.mu.Unlock()
	if closer != nil {
		closer()
	}
}

func (c *conn) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	if err := c.ready(); err != nil {
		return 0, err
	}
	tag, err := c.pgx.Exec(ctx, statement, args...)
	return tag.RowsAffected(), err
}

func (c *conn) Scan(ctx context.Context, query string, args []any, into ...any) error {
	if err := c.ready(); err != nil {
		return err
	}
	return c.pgx.QueryRow(ctx, query, args...).Scan(into...) // its ErrNoRows is also database/sql's
}

var isolations = [...]pgx.TxIsoLevel{
	sql.LevelDefault: "", sql.LevelReadUncommitted: pgx.ReadUncommitted, sql.LevelReadCommitted: pgx.ReadCommitted,
	sql.LevelRepeatableRead: pgx.RepeatableRead, sql.LevelSnapshot: pgx.RepeatableRead, sql.LevelSerializable: pgx.Serializable,
}

func (c *conn) Begin(ctx context.Context, o sql.TxOptions) (err error) {
	var options pgx.TxOptions
	if o.Isolation > 0 && int(o.Isolation) < len(isolations) {
		options.IsoLevel = isolations[o.Isolation]
	}
	if options.IsoLevel == "" && o.Isolation != sql.LevelDefault {
		return fmt.Errorf("pgxsource: PostgreSQL has no isolation %v; choose another", o.Isolation)
	}
	if o.ReadOnly {
		options.AccessMode = pgx.ReadOnly
	}
	c.tx, err = c.pgx.BeginTx(ctx, options)
	return err
}

func (c *conn) End(ctx context.Context, commit bool) error {
	if c.CloseRows(); !commit {
		return c.tx.Rollback(ctx)
	}
	err := c.tx.Commit(ctx)
	if errors.Is(err, pgx.ErrTxCommitRollback) {
		return fmt.Errorf("%w: %w", native.ErrAborted, err)
	}
	return err
}
