package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"time"
)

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

// A rowState is what a lock's row says. The zero value is no row.
type rowState struct {
	exists bool
	holder string    // "" if the lock is free
	until  string    // as untilText selects it
	peerAt time.Time // its locked_at, if a Java peer has written it
}

func (r lockRow) untilText() string {
	return "CAST({until} AS " + pick(r.dialect, "text", "CHAR", "text") + ")"
}

func (r lockRow) read(ctx context.Context) (rowState, error) {
	free, args := r.free()
	var by, until sql.NullString // older tables allow NULL
	var isFree sql.NullBool
	var peerAt sql.NullFloat64
	exists, err := r.scan(ctx, r.spell("SELECT {by}, "+r.untilText()+", "+free+", "+r.peersLockedAt()+" FROM {table} WHERE {name} = ?"),
		append(args, r.name), &by, &until, &isFree, &peerAt)
	if err != nil || !exists || isFree.Bool {
		return rowState{exists: exists, peerAt: readingOf(peerAt)}, err
	}
	return rowState{true, cmp.Or(by.String, "unknown"), until.String, readingOf(peerAt)}, nil
}

// acquire reads first, so that those who wait write nothing.
func (r lockRow) acquire(ctx context.Context, owner string, ttl time.Duration) (bool, error) {
	row, err := r.read(ctx)
	if err == nil && row.holder != owner {
		err = r.checkPeers(ctx, row.peerAt)
	}
	if err != nil || row.holder != "" {
		return row.holder == owner, err
	}
	at, until, err := r.lease(ctx, ttl)
	if err != nil {
		return false, err
	}
	if !row.exists {
		return r.insert(ctx, owner, at, until)
	}
	free, args := r.free()
	unchanged := "" // a peer that has come since the reading has not been checked
	if row.peerAt.IsZero() && r.dialect != sqlite {
		unchanged = " AND ({by} IS NULL OR NOT (" + peerRows + "))"
	}
	return r.changes(ctx, r.spell("UPDATE {table} SET {until} = ?, {at} = ?, {by} = ? WHERE {name} = ? AND "+free+unchanged),
		append([]any{until, at, owner, r.name}, args...)...)
}

// insert reads the row back, as MySQL may count one that it has skipped.
func (r lockRow) insert(ctx context.Context, owner, at, until string) (bool, error) {
	statement := r.spell("INSERT INTO {table} ({name}, {until}, {at}, {by}) VALUES " + marks(4) + r.dialect.orSkip("{name}"))
	if _, err := r.db.Exec(ctx, r.conn, statement, r.name, until, at, owner); err != nil {
		return false, err
	}
	row, err := r.read(ctx)
	return row.holder == owner, err
}

// keep replaces only the end that it has read. A server still runs a statement whose
// client has given up, and one that came late could otherwise undo a newer renewal.
func (r lockRow) keep(ctx context.Context, owner string, ttl time.Duration) (bool, error) {
	at, until, err := r.lease(ctx, ttl)
	if err != nil {
		return false, err
	}
	for tried := (rowState{}); ; {
		row, err := r.read(ctx)
		switch {
		case err == nil && !row.exists && ttl > 0:
			return r.insert(ctx, owner, at, until) // it was deleted, and whoever had taken it since would have left a row
		case err != nil:
			return false, err
		case row.holder != owner:
			if err := r.checkPeers(ctx, row.peerAt); err != nil && !row.peerAt.IsZero() {
				r.log().ErrorContext(ctx, "weft: a Java peer has taken a lock that this node holds", "lock", r.name, "error", err)
			}
			return false, nil
		case row == tried:
			return true, nil // MySQL does not count a row that had the value already
		}
		changed, err := r.changes(ctx, r.spell("UPDATE {table} SET {until} = ? WHERE {name} = ? AND {by} = ? AND "+r.untilText()+" = ?"),
			until, r.name, owner, row.until)
		if changed || err != nil {
			return changed, err
		}
		tried = row
	}
}
