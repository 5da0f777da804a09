package fleet

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/internal/sqlstate"
)

const (
	timeout    = 5 * time.Second
	purgeEvery = time.Hour
)

// Schema returns the statements that set up the table, for those who migrate by hand. They are safe to repeat.
func Schema(d dialect.Dialect) (string, error) {
	if err := sqlrun.Check(d); err != nil {
		return "", fmt.Errorf("fleet: %w", err)
	}
	return sqlstate.Component().Script(d), nil
}

type sqlStore struct {
	app     string
	borrow  func(context.Context, func(*sql.DB, dialect.Dialect) error) error
	current atomic.Bool  // the table is set up
	worked  atomic.Bool  // it may hold values, so no error is a reason to do without it
	purged  atomic.Int64 // when
}

func (s *sqlStore) Swap(ctx context.Context, name, old, next string, ttl time.Duration) (found string, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	change := sqlstate.Swap(sqlstate.KeyOf(s.app, "fleet", name), old, next, ttl, &found)
	err = s.borrow(ctx, func(pool *sql.DB, d dialect.Dialect) (err error) {
		db := sqlrun.DB{Pool: pool, Dialect: d, Timeout: timeout}
		if err = s.prepare(ctx, db); err == nil {
			err = apply(ctx, db, &change)
		}
		if s.current.Store(err == nil); err == nil {
			s.worked.Store(true)
		} else if !s.worked.Load() && ctx.Err() == nil && isRefusal(err) {
			return fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("fleet: %w", err)
	}
	return found, nil
}

// isRefusal reports whether the database has answered, and would give the same answer again.
func isRefusal(err error) bool {
	reply := sqlerr.Of(err)
	temporary := sqlerr.Down(err) || reply.Clashed() || reply.LockTimedOut() || reply.ReadOnly()
	return reply.From != 0 && !temporary || errors.Is(err, sqlrun.ErrNewerSchema)
}

func (s *sqlStore) prepare(ctx context.Context, db sqlrun.DB) error {
	if !s.current.Load() {
		if err := db.SetUp(ctx, sqlstate.Component(), "let this account create tables, or have the owner run the result of fleet.Schema"); err != nil {
			return err
		}
	}
	if now, last := time.Now().Unix(), s.purged.Load(); now-last > int64(purgeEvery.Seconds()) && s.purged.CompareAndSwap(last, now) {
		if more, _ := sqlstate.Purge(ctx, db, db.Pool); more { // after an error, those rows are still ignored
			s.purged.Store(0)
		}
	}
	return nil
}

func apply(ctx context.Context, db sqlrun.DB, change *sqlstate.Change) error {
	conn, err := db.Pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	batch := sqlstate.NewBatch(db, rand.Uint32(), []*sqlstate.Change{change})
	if err = sqlrun.Retry(ctx, func() error { return batch.Run(ctx, conn) }); ctx.Err() != nil {
		sqlrun.Discard(conn) // it may be in a transaction
	}
	return err
}
