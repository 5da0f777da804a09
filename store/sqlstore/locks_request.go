package sqlstore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/tasks"
)

// ownTransactionWait is how long a caller who is in a transaction waits for what
// that transaction may itself be holding.
const ownTransactionWait = time.Second

// request runs work under one deadline, and again while it clashes with others'.
func (l *locks) request(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, l.db.Timeout)
	defer cancel()
	began := time.Now()
	err := work(ctx)
	backoff := retry.Backoff{First: time.Millisecond, Max: 16 * time.Millisecond}
	for sqlerr.Of(err).Clashed() {
		pause := backoff.Next()
		hopeless := l.dialect == sqlite && weft.InTransaction(ctx) && time.Since(began) > ownTransactionWait
		if hopeless || !tasks.Sleep(ctx, pause/2+rand.N(pause)) {
			break
		}
		if again := work(ctx); again == nil || ctx.Err() == nil { // the clash explains more than the deadline
			err = again
		}
	}
	switch {
	case err == nil:
		return nil
	case l.dialect == sqlite && sqlerr.Of(err).Clashed():
		return fmt.Errorf("sqlstore: a transaction, perhaps the caller's own, holds SQLite's write lock: %w; "+
			"give sqlstore.Locks a database file of its own", err)
	}
	return l.failed(ctx, err)
}
