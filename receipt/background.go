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

// Busy is for a data layer, which calls it before each transaction and statement, and
// idle afterwards. SQLite may fail a writer that meets another, so the table's
// background work waits for a pause. A busy timeout is enough for all but a
// transaction that may write after it has read.
func (t *Table) Busy(mayUpgrade bool) (idle func()) {
	if t == nil || t.Dialect() != dialect.SQLite || !mayUpgrade && t.setUp.Load().busyTimeout > 0 {
		return func() {}
	}
	t.gate.RLock()
	return t.gate.RUnlock
}

// awaitPause gives up after a second. A program that is so busy has concurrent writers anyway.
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
