package sqlstore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/base32"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/lock"
)

// locks is the [lock.Store] in ShedLock's table. No row is ever deleted, as a Java
// peer that has seen one only updates it.
type locks struct {
	database
	table       string
	columns     lockColumns
	spell       func(statement string) string
	zone        *time.Location
	sessionZone string
	app         string
	marks       *schema
	seen        atomic.Pointer[timeColumn] // nil until the table has been found
}

// rowName leaves alone each name that ShedLock can store.
func rowName(name string) string {
	if utf8.RuneCountInString(name) <= 64 && storable(name, len(name)) == name {
		return name
	}
	return digested(name)
}

// digested returns at most 64 characters: the name's ends, for people, and its digest.
func digested(name string) string {
	const head, tail, digits = 14, 26, 22
	text := []rune(storable(name, 3*len(name)))
	if len(text) > head+tail {
		text = append(append(text[:head], '~'), text[len(text)-tail:]...)
	}
	sum := sha256.Sum256([]byte(name))
	return string(text) + "#" + base32.StdEncoding.EncodeToString(sum[:])[:digits]
}

// ownMark in locked_by tells weft's rows from Java's.
const ownMark = ":weft1:"

func lockedBy(o lock.Owner) string { return storable(o.Host, 128) + ownMark + o.Token }

// A lockRow is one lock at one reading of the database's clock. A reading that
// has aged does no harm: others' leases seem longer by it, and one's own is shorter.
type lockRow struct {
	lockConn
	timeColumn
	name string
	now  time.Time
}

func (l *locks) onRow(ctx context.Context, name string, work func(context.Context, lockRow) error) error {
	return l.request(ctx, func(ctx context.Context) error {
		return l.connected(ctx, func(c lockConn) (err error) {
			defer func() {
				if err != nil {
					l.seen.Store(nil) // it may have been dropped
				}
			}()
			column, err := c.ensureTable(ctx)
			if err != nil {
				return err
			}
			l.seen.Store(column)
			now, err := c.clock(ctx)
			if err != nil {
				return err
			}
			if !column.instants {
				now = now.In(l.zone)
			}
			return work(ctx, lockRow{c, *column, rowName(name), now})
		})
	})
}

// until is lock_until as Java reads it.
func (r lockRow) until() string {
	return pick(r.dialect, "{until}", "CAST({until} AS DATETIME(6))", "{until}")
}

// free is the condition that the lease has ended. In an hour that is about to be
// repeated, a time that Java wrote may mean the second pass.
func (r lockRow) free() (condition string, args []any) {
	return "(" + r.until() + " <= ? OR " + r.until() + " <= ? AND {by} LIKE '%" + ownMark + "%')",
		[]any{r.text(pastForGood(r.now)), r.text(wall(r.now))}
}

func (r lockRow) holder(ctx context.Context) (holder string, exists bool, err error) {
	free, args := r.free()
	var isFree sql.NullBool // older tables allow NULL
	exists, err = r.scan(ctx, r.spell("SELECT COALESCE({by}, ''), "+free+" FROM {table} WHERE {name} = ?"), append(args, r.name), &holder, &isFree)
	if err != nil || !exists || isFree.Bool {
		return "", exists, err
	}
	return cmp.Or(holder, "unknown"), true, nil
}

// acquire reads first, so that those who wait write nothing.
func (r lockRow) acquire(ctx context.Context, owner string, ttl time.Duration) (bool, error) {
	holder, exists, err := r.holder(ctx)
	if err != nil || holder != "" {
		return holder == owner, err
	}
	at, until, err := r.lease(ctx, ttl)
	if err != nil {
		return false, err
	}
	if !exists {
		return r.insert(ctx, owner, at, until)
	}
	free, args := r.free()
	return r.changes(ctx, r.spell("UPDATE {table} SET {until} = ?, {at} = ?, {by} = ? WHERE {name} = ? AND "+free),
		append([]any{until, at, owner, r.name}, args...)...)
}

// insert reads the row back, as MySQL may count one that it has skipped.
func (r lockRow) insert(ctx context.Context, owner, at, until string) (bool, error) {
	statement := r.spell("INSERT INTO {table} ({name}, {until}, {at}, {by}) VALUES " + marks(4) + r.dialect.orSkip("{name}"))
	if _, err := r.exec(ctx, r.conn, statement, r.name, until, at, owner); err != nil {
		return false, err
	}
	holder, _, err := r.holder(ctx)
	return holder == owner, err
}

func (r lockRow) keep(ctx context.Context, owner string, ttl time.Duration) (bool, error) {
	at, until, err := r.lease(ctx, ttl)
	if err != nil {
		return false, err
	}
	changed, err := r.changes(ctx, r.spell("UPDATE {table} SET {until} = ? WHERE {name} = ? AND {by} = ? AND "+r.until()+" > ?"),
		until, r.name, owner, r.text(wall(r.now)))
	if changed || err != nil {
		return changed, err
	}
	holder, exists, err := r.holder(ctx)
	if err == nil && !exists && ttl > 0 {
		return r.insert(ctx, owner, at, until) // it was deleted, and whoever had taken it since would have left a row
	}
	return holder == owner, err // MySQL does not count a row that had the value already
}
