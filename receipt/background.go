package receipt

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/tasks"
)

// Borrow lends the database to background work that is in no transaction. On SQLite it waits for a
// pause in the application's. If the database can keep nothing, the error wraps [errors.ErrUnsupported].
func (t *Table) Borrow(ctx context.Context, work func(*sql.DB, dialect.Dialect) error) error {
	switch s := t.ready(ctx); {
	case s.err != nil:
		return s.err
	case s.none:
		return fmt.Errorf("%w: datasource %q is in memory", errors.ErrUnsupported, t.name)
	}
	defer t.awaitPause(ctx)()
	return work(t.pool, t.Dialect())
}

// Busy tells the table that the application is using the database. A data layer calls it
// before each transaction and statement, and calls idle afterwards.
//
// SQLite may fail one of two concurrent writers, so the table's background work waits for a
// pause. With a busy timeout, that is needed only for a transaction that may write after it
// has read, for which mayUpgrade is true.
func (t *Table) Busy(mayUpgrade bool) (idle func()) {
	if t == nil || t.Dialect() != dialect.SQLite || !mayUpgrade && t.setUp.Load().busyTimeout > 0 {
		return func() {}
	}
	t.gate.RLock()
	return t.gate.RUnlock
}

// awaitPause waits until the application is not using SQLite. It gives up after a second,
// since a program that is so busy has concurrent writers anyway.
func (t *Table) awaitPause(ctx context.Context) (resume func()) {
	for began := time.Now(); t.Dialect() == dialect.SQLite && time.Since(began) < time.Second; {
		if t.gate.TryLock() {
			if t.pool.Stats().InUse == 0 {
				return t.gate.Unlock
			}
			t.gate.Unlock()
		}
		if !tasks.Sleep(ctx, 5*time.Millisecond) {
			break
		}
	}
	return func() {}
}
