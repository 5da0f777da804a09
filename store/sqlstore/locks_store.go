package sqlstore

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/weft/weft/lock"
)

// locks is the [lock.Store] in ShedLock's table. No row is ever deleted, as a Java
// peer that has seen one only updates it.
type locks struct {
	database
	table                   string
	columns                 lockColumns
	spell                   func(statement string) string // fills in the names that a statement leaves in braces
	zone                    *time.Location
	sessionZone             string
	zoneStated, tableStated bool
	surveyed                atomic.Pointer[survey]
	app                     string
	log                     func() *slog.Logger
	marks                   *schema
	seen                    atomic.Pointer[timeColumn] // nil until the table has been found
}

func (l *locks) Acquire(ctx context.Context, name string, owner lock.Owner, ttl time.Duration) (taken bool, err error) {
	err = l.onRow(ctx, name, func(ctx context.Context, r lockRow) (err error) {
		taken, err = r.acquire(ctx, lockedBy(owner), ttl)
		return err
	})
	return taken, err
}

func (l *locks) Keep(ctx context.Context, name string, owner lock.Owner, ttl time.Duration) (held bool, err error) {
	err = l.onRow(ctx, name, func(ctx context.Context, r lockRow) (err error) {
		held, err = r.keep(ctx, lockedBy(owner), ttl)
		return err
	})
	return held, err
}

func (l *locks) Holder(ctx context.Context, name string) (holder *lock.Owner, err error) {
	err = l.onRow(ctx, name, func(ctx context.Context, r lockRow) error {
		row, err := r.read(ctx)
		holder = ownerOf(row.holder)
		return err
	})
	return holder, err
}

func (l *locks) Now(ctx context.Context) (now time.Time, err error) {
	err = l.request(ctx, func(ctx context.Context) error {
		return l.connected(ctx, func(c lockConn) (err error) {
			now, err = c.clock(ctx)
			return err
		})
	})
	return now, err
}
