package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	// peerCheckEvery is how often the whole table is searched for the rows of Java peers.
	peerCheckEvery = 10 * time.Second
	// clockSkew is more than a JVM's clock is wrong by, and less than any two zones differ by.
	clockSkew = 10 * time.Minute
)

var (
	errNoZone = errors.New("it has rows that weft did not write, and the zone of their times is not known; pass sqlstore.LockZone: " +
		"time.UTC if the Java peers have usingDbTime or forceUtcTimeZone, else the zone of withTimeZone, else that of their JVM")
	errWrongZone = errors.New("a peer writes its times in another zone than weft does, so each may take the other's live locks; " +
		"correct sqlstore.LockZone, and on MySQL sqlstore.LockSessionZone")
)

// A peerCheck is what the rows of Java peers have shown.
type peerCheck struct {
	made   time.Time // by the database's clock
	latest time.Time // the latest locked_at, as a reading, or zero
	err    error     // is returned until a peer takes another lock
}

// peerRows is the condition that a row has a holder, and weft did not write it.
const peerRows = "{by} <> '' AND {by} NOT LIKE '%" + ownMark + "%'"

// peersLockedAt selects the locked_at of such a row as seconds since [origin], and else NULL.
func (r lockRows) peersLockedAt() string {
	since := "'" + r.text(origin) + "'"
	return "CASE WHEN " + peerRows + " THEN COALESCE(" +
		pick(r.dialect, "EXTRACT(EPOCH FROM {at} - "+since+")", "TIMESTAMPDIFF(MICROSECOND, "+since+", {at}) / 1000000", "NULL") + ", 1) END"
}

var origin = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func readingOf(seconds sql.NullFloat64) time.Time {
	if !seconds.Valid {
		return time.Time{}
	}
	return origin.Add(time.Duration(seconds.Float64*1000) * time.Millisecond)
}

// checkPeers fails unless weft reads the times of Java peers as they do. lockedAt is that of
// the lock's own row, if a peer has written it.
func (r lockRows) checkPeers(ctx context.Context, lockedAt time.Time) error {
	if r.dialect == sqlite { // on which ShedLock does not run
		return nil
	}
	last := r.lastPeerCheck.Load()
	if last == nil || r.now.Sub(last.made).Abs() > peerCheckEvery || lockedAt.After(last.latest) && r.checkZone(lockedAt, last) != nil {
		var latest sql.NullFloat64
		if _, err := r.scan(ctx, r.spell("SELECT max("+r.peersLockedAt()+") FROM {table}"), nil, &latest); err != nil {
			return err
		}
		next := &peerCheck{made: r.now, latest: readingOf(latest)}
		if next.err = r.checkZone(next.latest, last); last != nil && next.latest.Equal(last.latest) {
			next.err = last.err
		}
		r.lastPeerCheck.Store(next)
		last = next
	}
	if last.err != nil {
		return fmt.Errorf("the table %s cannot be shared: %w", r.table, last.err)
	}
	return nil
}

// checkZone fails if a peer's locked_at shows that it writes in another zone. A peer further east
// seems to take a lock in the future. One further west takes a lock after the last check, which seems
// older than that check.
func (r lockRows) checkZone(lockedAt time.Time, last *peerCheck) error {
	if lockedAt.IsZero() {
		return nil
	}
	if !r.zoneStated {
		return errNoZone
	}
	const longestChange = 2 * time.Hour // by which daylight saving turns a clock back
	readingAt := func(t, offsetAsAt time.Time) time.Time { return wall(offsetAsAt).Add(t.Sub(offsetAsAt)) }
	if lockedAt.After(wall(r.now).Add(clockSkew)) && lockedAt.After(readingAt(r.now, r.now.Add(-longestChange)).Add(clockSkew)) {
		return errWrongZone
	}
	if last != nil && lockedAt.After(last.latest) && last.made.Before(r.now) &&
		lockedAt.Before(wall(last.made).Add(-clockSkew)) && lockedAt.Before(readingAt(last.made, r.now).Add(-clockSkew)) {
		return errWrongZone
	}
	return nil
}

// checkCase refuses to use one table while Java peers may use another, whose name has other
// capitals. On MySQL under Linux those are two.
func (c lockConn) checkCase(ctx context.Context, exists bool) error {
	if c.dialect != mysql || exists && c.tableStated {
		return nil
	}
	schema, name := "DATABASE()", c.table
	if before, after, qualified := strings.Cut(c.table, "."); qualified {
		schema, name = "'"+before+"'", after
	}
	var other string
	found, err := c.scan(ctx, "SELECT table_name FROM information_schema.tables WHERE @@lower_case_table_names = 0 AND table_schema = "+schema+
		" AND LOWER(table_name) = LOWER(?) AND CAST(table_name AS BINARY) <> CAST(? AS BINARY)", []any{name, name}, &other)
	if found && err == nil {
		err = fmt.Errorf("the database has the table %s, which is not %s; pass sqlstore.LockTable with the name that Java peers use, "+
			"which has capitals under withDbUpperCase", other, name)
	}
	return err
}
