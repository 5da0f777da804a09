package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

// ownTransactionWait is how long a caller who is in a transaction waits for what
// that transaction may itself be holding.
const ownTransactionWait = time.Second

// request runs work under one deadline, and again while it clashes with others'.
func (l *locks) request(ctx context.Context, work func(context.Context, lockConn) error) error {
	if l.reserved != nil {
		return l.reserved.use(ctx, func(ctx context.Context, conn *sql.Conn) error {
			if err := l.reserved.replan(ctx, conn); err != nil {
				return err
			}
			return l.on(ctx, conn, func(c lockConn) error { return work(ctx, c) })
		})
	}
	ctx, cancel := context.WithTimeout(ctx, l.db.Timeout)
	defer cancel()
	retrying := ctx
	if l.dialect == sqlite && weft.InTransaction(ctx) {
		retrying, cancel = context.WithTimeout(ctx, ownTransactionWait)
		defer cancel()
	}
	err := sqlrun.Retry(retrying, func() error {
		return l.connected(ctx, func(c lockConn) error { return work(ctx, c) })
	})
	switch {
	case err == nil:
		return nil
	case l.dialect == sqlite && sqlerr.Of(err).Clashed():
		return fmt.Errorf("sqlstore: a transaction, perhaps the caller's own, holds SQLite's write lock: %w; "+
			"give sqlstore.Locks a database file of its own", err)
	}
	return l.failed(ctx, err)
}
