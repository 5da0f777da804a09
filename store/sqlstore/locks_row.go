package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"
)

// lockRows are ShedLock's table at one reading of the database's clock. A reading that
// has aged does no harm: others' leases seem longer by it, and one's own is shorter.
type lockRows struct {
	lockConn
	timeColumn
	now    time.Time
	leases map[time.Duration][2]string // by their lengths, as on MySQL each costs queries
}

func (l *locks) onRows(ctx context.Context, work func(context.Context, lockRows) error) error {
	return l.request(ctx, func(ctx context.Context, c lockConn) (err error) {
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
		return work(ctx, lockRows{c, *column, now, map[time.Duration][2]string{}})
	})
}

// until is lock_until as Java reads it.
func (r lockRows) until() string {
	return pick(r.dialect, "{until}", "CAST({until} AS DATETIME(6))", "{until}")
}

// free is the condition that the lease has ended. In an hour that is about to be
// repeated, a time that Java wrote may mean the second pass.
func (r lockRows) free() (condition string, args []any) {
	return "(" + r.until() + " <= ? OR " + r.until() + " <= ? AND {by} LIKE '%" + ownMark + "%')",
		[]any{r.text(surelyPast(r.now)), r.text(wall(r.now))}
}

// A rowState is what a lock's row says. The zero value is no row.
type rowState struct {
	exists    bool
	holder    string    // "" if the lock is free
	by, until string    // as they are stored, or "" for NULL, which older tables allow
	peerAt    time.Time // its locked_at, if a Java peer has written it
}

func (r lockRows) untilText() string {
	return "COALESCE(CAST({until} AS " + pick(r.dialect, "text", "CHAR", "text") + "), '')"
}

// read asks for each name by itself, so that the table's collation decides which row that is.
func (r lockRows) read(ctx context.Context, requests []*lockRequest) ([]rowState, error) {
	free, freeArgs := r.free()
	columns := r.spell(", COALESCE({by}, ''), " + r.untilText() + ", " + free + ", " + r.peersLockedAt() + " FROM {table} WHERE {name} = ?")
	selects, args, states := make([]string, len(requests)), []any(nil), make([]rowState, len(requests))
	for i, q := range requests {
		selects[i], args = "SELECT "+strconv.Itoa(i)+columns, append(append(args, freeArgs...), q.name)
	}
	return states, r.db.Query(ctx, r.conn, strings.Join(selects, " UNION ALL "), args, func(rows *sql.Rows) error {
		var i int
		var isFree sql.NullBool
		var peerAt sql.NullFloat64
		row := rowState{exists: true}
		err := rows.Scan(&i, &row.by, &row.until, &isFree, &peerAt)
		if row.peerAt = readingOf(peerAt); !isFree.Bool {
			row.holder = cmp.Or(row.by, "unknown")
		}
		states[i] = row
		return err
	})
}

// insert skips the rows that exist by now.
func (r lockRows) insert(ctx context.Context, requests []*lockRequest) (all bool, _ error) {
	var args []any
	for _, q := range requests {
		args = append(args, q.name, q.until, q.at, q.owner)
	}
	values := strings.Repeat(", "+marks(4), len(requests))[2:]
	n, err := r.changes(ctx, r.spell("INSERT INTO {table} ({name}, {until}, {at}, {by}) VALUES "+values+r.dialect.orSkip("{name}")), args...)
	return n == len(requests) && r.dialect != mysql, err // MySQL may count a row that it has skipped
}

// update replaces only the rows that are still as they were read. A server still runs a statement
// whose client has given up, and one that came late could otherwise undo a newer renewal.
func (r lockRows) update(ctx context.Context, requests []*lockRequest) (all bool, _ error) {
	var until, at, by, where []any
	for _, q := range requests {
		until, by = append(until, q.name, q.until), append(by, q.name, q.owner)
		at, where = append(at, q.name, sql.NullString{String: q.at, Valid: q.kind == acquire}), append(where, q.name, q.read.by, q.read.until)
	}
	set := func(column string) string {
		return column + " = CASE {name}" + strings.Repeat(" WHEN ? THEN COALESCE(?, "+column+")", len(requests)) + " END"
	}
	unchanged := strings.Repeat(" OR {name} = ? AND COALESCE({by}, '') = ? AND "+r.untilText()+" = ?", len(requests))[len(" OR "):]
	n, err := r.changes(ctx, r.spell("UPDATE {table} SET "+set("{until}")+", "+set("{at}")+", "+set("{by}")+" WHERE "+unchanged), slices.Concat(until, at, by, where)...)
	return n == len(requests), err
}

// keptRows is how long the row of a lock that has ended stays, if it may go at all.
const keptRows = time.Minute

// purge deletes old rows, unless Java peers use the table: one that has seen a row only updates it.
func (r lockRows) purge(ctx context.Context) error {
	hasPeers, err := r.scan(ctx, r.spell("SELECT 1 FROM {table} WHERE "+peerRows+" LIMIT 1"), nil, new(int))
	if err == nil && !hasPeers {
		_, err = r.changes(ctx, r.spell("DELETE FROM {table} WHERE {by} LIKE '%"+ownMark+"%' AND "+r.until()+" < ?"), r.text(wall(r.now.Add(-keptRows))))
	}
	return err
}
