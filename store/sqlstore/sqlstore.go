// Package sqlstore keeps state in PostgreSQL, MySQL, MariaDB or SQLite. [Use] is a whole store, for
// a service that has several nodes and no Redis. [Locks] keeps only locks there, and [NewAudit]
// the audit trail.
//
// It works on a [sql.DB] and imports no driver. A service starts while its database is down.
//
// Its tests need real servers, so they are in the module integration: see sqlstore, sqlfleet and
// locks there.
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

// Config names the database.
type Config struct {
	// DB is a pool on the primary, which you close after the App has stopped.
	DB      *sql.DB
	Dialect dialect.Dialect
	// Timeout bounds each statement and transaction, and each request about a lock.
	// Default: 10s, and 3s for [Use] and [Locks].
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
