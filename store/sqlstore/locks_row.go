package sqlstore

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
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
	zone        *time.Location
	sessionZone string
	app         string
	marks       *schema
	tableSeen   atomic.Bool
}

const mysqlText = " CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"

func (l *locks) createTable() string {
	// Without a default, older MySQL sets the first TIMESTAMP at every update.
	stamp := pick(l.dialect, "timestamp NOT NULL", "timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3)", "timestamp NOT NULL")
	return fmt.Sprintf(`CREATE TABLE IF NOT EXISTS %s (
  name varchar(64) NOT NULL,
  lock_until %s,
  locked_at %[2]s,
  locked_by varchar(255) NOT NULL,
  PRIMARY KEY (name)
)%s`, l.table, stamp, pick(l.dialect, "", mysqlText, ""))
}

// ensureTable looks first, as even IF NOT EXISTS needs the right to create.
func (c lockConn) ensureTable(ctx context.Context) error {
	look := func() error {
		_, err := c.scan(ctx, "SELECT name FROM "+c.table+" WHERE 1 = 0", nil)
		return err
	}
	if c.tableSeen.Load() || look() == nil {
		return nil
	}
	// Of nodes that create it at once, some fail and find it all the same.
	_, createErr := c.exec(ctx, c.conn, c.createTable())
	if err := look(); err != nil {
		return fmt.Errorf("cannot read the table %s (%w) or set it up: %w; if the account may not create tables, apply the result of LockSchema by hand",
			c.table, err, cmp.Or(createErr, err))
	}
	return nil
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
	name string
	now  time.Time
}

func (l *locks) onRow(ctx context.Context, name string, work func(context.Context, lockRow) error) error {
	return l.request(ctx, func(ctx context.Context) error {
		return l.connected(ctx, func(c lockConn) (err error) {
			defer func() { l.tableSeen.Store(err == nil) }() // it may have been dropped
			if err := c.ensureTable(ctx); err != nil {
				return err
			}
			now, err := c.clock(ctx)
			if err != nil {
				return err
			}
			return work(ctx, lockRow{c, rowName(name), now.In(l.zone)})
		})
	})
}

// until is lock_until as Java reads it.
func (r lockRow) until() string {
	return pick(r.dialect, "lock_until", "CAST(lock_until AS DATETIME(6))", "lock_until")
}

// free is the condition that the lease has ended. In an hour that is about to be
// repeated, a time that Java wrote may mean the second pass.
func (r lockRow) free() (condition string, args []any) {
	return "(" + r.until() + " <= ? OR " + r.until() + " <= ? AND locked_by LIKE '%" + ownMark + "%')",
		[]any{wallText(pastForGood(r.now)), wallText(wall(r.now))}
}

func (r lockRow) holder(ctx context.Context) (holder string, exists bool, err error) {
	free, args := r.free()
	var isFree bool
	exists, err = r.scan(ctx, "SELECT locked_by, "+free+" FROM "+r.table+" WHERE name = ?", append(args, r.name), &holder, &isFree)
	if err != nil || !exists || isFree {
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
	return r.changes(ctx, "UPDATE "+r.table+" SET lock_until = ?, locked_at = ?, locked_by = ? WHERE name = ? AND "+free,
		append([]any{until, at, owner, r.name}, args...)...)
}

// insert reads the row back, as MySQL may count one that it has skipped.
func (r lockRow) insert(ctx context.Context, owner, at, until string) (bool, error) {
	statement := "INSERT INTO " + r.table + " (name, lock_until, locked_at, locked_by) VALUES " + marks(4) + r.dialect.orSkip("name")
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
	changed, err := r.changes(ctx, "UPDATE "+r.table+" SET lock_until = ? WHERE name = ? AND locked_by = ? AND "+r.until()+" > ?",
		until, r.name, owner, wallText(wall(r.now)))
	if changed || err != nil {
		return changed, err
	}
	holder, exists, err := r.holder(ctx)
	if err == nil && !exists && ttl > 0 {
		return r.insert(ctx, owner, at, until) // it was deleted, and whoever had taken it since would have left a row
	}
	return holder == owner, err // MySQL does not count a row that had the value already
}
