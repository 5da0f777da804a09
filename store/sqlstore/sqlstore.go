// Package sqlstore keeps the audit trail, and locks, in PostgreSQL, MySQL, MariaDB
// or SQLite.
//
// It works on a [sql.DB] and imports no driver. Tables are set up at their first
// use, so a service starts while its database is down.
package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// Config sets up a [Store].
type Config struct {
	// DB is the primary's pool, which you close after the App has stopped.
	DB      *sql.DB
	Dialect Dialect
	// Timeout bounds each statement, and each transaction. Default: 10s.
	Timeout time.Duration
}

// A Store is a database that holds weft's tables. It and what it returns are safe
// for concurrent use.
type Store struct{ database }

// New returns a Store. It runs no statement.
func New(c Config) (*Store, error) {
	switch {
	case c.DB == nil:
		return nil, errors.New("sqlstore: DB is nil; pass the result of sql.Open")
	case !c.Dialect.valid():
		return nil, errors.New("sqlstore: Dialect is not set; pass sqlstore.Postgres, sqlstore.MySQL or sqlstore.SQLite")
	case c.Timeout < 0:
		return nil, fmt.Errorf("sqlstore: Timeout is %v; leave it zero for the default", c.Timeout)
	}
	return &Store{database{c.DB, c.Dialect, cmp.Or(c.Timeout, 10*time.Second)}}, nil
}

// A database runs statements, each under a deadline.
type database struct {
	db      *sql.DB
	dialect Dialect
	timeout time.Duration
}

// A session is a pool, a connection or a transaction.
type session interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (d database) exec(ctx context.Context, on session, statement string, args ...any) (sql.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	return on.ExecContext(ctx, d.dialect.bind(statement), args...)
}

func (d database) execAll(ctx context.Context, on session, statements []string) error {
	for _, statement := range statements {
		if _, err := d.exec(ctx, on, statement); err != nil {
			return err
		}
	}
	return nil
}

// query calls scan for each row.
func (d database) query(ctx context.Context, on session, statement string, args []any, scan func(*sql.Rows) error) error {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	rows, err := on.QueryContext(ctx, d.dialect.bind(statement), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (d database) transact(ctx context.Context, work func(context.Context, session) error) error {
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	tx, err := d.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if err := work(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}
