// Package sqlstore keeps the audit trail, and locks, in PostgreSQL, MySQL, MariaDB
// or SQLite.
//
// It works on a [sql.DB] and imports no driver. Tables are set up at their first
// use, so a service starts while its database is down.
package sqlstore

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
)

// Config names the database for [NewAudit], [NewRuoYi] and [Locks]. None of them
// runs a statement, and what they return is safe for concurrent use.
type Config struct {
	// DB is a pool on the primary, which you close after the App has stopped.
	DB      *sql.DB
	Dialect dialect.Dialect
	// Timeout bounds each statement and transaction, and each request about a lock.
	// Default: 10s, and 3s for locks.
	Timeout time.Duration
}

const defaultTimeout, defaultLockTimeout = 10 * time.Second, 3 * time.Second

func (c Config) database(timeout time.Duration) (database, error) {
	switch err := sqlrun.Check(c.Dialect); {
	case c.DB == nil:
		return database{}, errors.New("sqlstore: DB is nil; pass the result of sql.Open")
	case err != nil:
		return database{}, fmt.Errorf("sqlstore: %w", err)
	case c.Timeout < 0:
		return database{}, fmt.Errorf("sqlstore: Timeout is %v; leave it zero for the default", c.Timeout)
	}
	return database{sqlrun.DB{Pool: c.DB, Dialect: c.Dialect, Timeout: cmp.Or(c.Timeout, timeout)}, flavor(c.Dialect)}, nil
}
