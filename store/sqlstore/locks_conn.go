package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/sqlrun"
)

// A lockConn is a connection on which each statement commits alone.
type lockConn struct {
	*locks
	conn        *sql.Conn
	zoneMaySkip bool // the session's zone is not a fixed offset
}

// connected lends work a connection of the pool.
func (l *locks) connected(ctx context.Context, work func(lockConn) error) error {
	conn, err := l.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return l.on(ctx, conn, work)
}

// on fits the connection for work, and leaves it as it was.
func (l *locks) on(ctx context.Context, conn *sql.Conn, work func(lockConn) error) error {
	c := lockConn{locks: l, conn: conn}
	set, restore, err := c.settings(ctx)
	if err != nil {
		return err
	}
	if set != restore {
		defer func() {
			if _, err := l.db.Exec(context.WithoutCancel(ctx), conn, restore); err != nil {
				sqlrun.Discard(conn)
			}
		}()
		if _, err := l.db.Exec(ctx, conn, set); err != nil && l.sessionZone != "" {
			return fmt.Errorf(`%w; if the server does not know LockSessionZone, give an offset such as "+08:00"`, err)
		} else if err != nil {
			return err
		}
	}
	return work(c)
}

func (l *locks) connect(ctx context.Context) (*sql.Conn, error) {
	full := func() bool {
		stats := l.db.Pool.Stats()
		return stats.MaxOpenConnections > 0 && stats.InUse >= stats.MaxOpenConnections
	}
	if weft.InTransaction(ctx) && full() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, ownTransactionWait)
		defer cancel()
	}
	conn, err := l.db.Pool.Conn(ctx)
	if err != nil && full() {
		err = fmt.Errorf("a lock needs a connection outside any transaction, and the pool has none: %w; "+
			"give sqlstore.Locks a pool of its own, or raise SetMaxOpenConns", err)
	}
	return conn, err
}

// settings returns the statements that fit the session for locks, and that undo it.
func (c *lockConn) settings(ctx context.Context) (set, restore string, err error) {
	switch c.dialect {
	case sqlite: // no context can end SQLite's own waiting
		var wait int
		_, err = c.scan(ctx, "PRAGMA busy_timeout", nil, &wait)
		return "PRAGMA busy_timeout = 0", fmt.Sprint("PRAGMA busy_timeout = ", wait), err
	case mysql: // which reads a TIMESTAMP through the session's zone
		var own, global string
		_, err = c.scan(ctx, "SELECT @@session.time_zone, @@global.time_zone", nil, &own, &global)
		zone := cmp.Or(c.sessionZone, global)
		c.zoneMaySkip = !strings.Contains(zone, ":")
		return "SET time_zone = '" + zone + "'", "SET time_zone = '" + own + "'", err
	}
	return "", "", nil
}

// scan reads the row that a query selects, if there is one.
func (c lockConn) scan(ctx context.Context, query string, args []any, into ...any) (found bool, err error) {
	err = c.db.Query(ctx, c.conn, query, args, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(into...)
	})
	return found, err
}

// changes returns how many rows a statement has changed.
func (c lockConn) changes(ctx context.Context, statement string, args ...any) (int, error) {
	result, err := c.db.Exec(ctx, c.conn, statement, args...)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}
