package sqlstore

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/lock"
)

// A LockOption changes a default of [Locks] or [Use].
type LockOption func(*locks)

// LockTable names ShedLock's table, with its schema if need be. The default is "shedlock".
func LockTable(name string) LockOption { return func(l *locks) { l.table, l.tableStated = name, true } }

// LockColumns names the table's columns, in the order of ShedLock's ColumnNames.
// The defaults are "name", "lock_until", "locked_at" and "locked_by".
func LockColumns(name, lockUntil, lockedAt, lockedBy string) LockOption {
	return func(l *locks) { l.columns = lockColumns{name, lockUntil, lockedAt, lockedBy} }
}

// LockZone is the zone in which Java peers write their times: UTC with usingDbTime or
// forceUtcTimeZone, and by default their JVM's. Without it weft writes UTC, and refuses to
// lock in a table that has a peer's rows. All nodes must agree on it.
func LockZone(zone *time.Location) LockOption {
	return func(l *locks) { l.zone, l.zoneStated = zone, true }
}

// LockSessionZone is the time_zone of Java peers' MySQL sessions, such as "+08:00".
// The default is the server's global one, whatever the pool's own sessions have.
// On PostgreSQL it is an offset, for peers that write timestamptz columns with
// usingDbTime, and the default is UTC. All nodes must agree on it.
func LockSessionZone(zone string) LockOption { return func(l *locks) { l.sessionZone = zone } }

// Locks keeps the App's locks in ShedLock's table, and the scheduler's state in
// weft_mark and weft_state, whatever the App's other store is. Each table is created at its first
// use, if it is missing.
//
// Give it a small pool of its own, and on SQLite a file of its own. Locks never join
// a transaction, so one that holds the last connection, or SQLite's write lock,
// keeps them from being taken and renewed.
func Locks(c Config, options ...LockOption) weft.Option {
	return func(app *weft.App) error {
		d, err := c.database(defaultLockTimeout)
		if err != nil {
			return err
		}
		l, err := newLocks(d, options)
		if err != nil {
			return err
		}
		return weft.Options(lock.UseStore(l.of(app)), fleet.UseStore(fleet.SQL(app, c.DB, c.Dialect)))(app)
	}
}

func (l *locks) of(app *weft.App) *locks {
	l.app, l.log, l.marks = app.Name(), app.Logger, &schema{component: markTables, database: l.database}
	return l
}

// LockSchema returns the statements that set up the tables of [Locks], for those
// who migrate by hand. They are safe to repeat, and leave ShedLock's table as it is.
func LockSchema(d dialect.Dialect, options ...LockOption) (string, error) {
	if err := sqlrun.Check(d); err != nil {
		return "", fmt.Errorf("sqlstore: %w", err)
	}
	l, err := newLocks(database{dialect: flavor(d)}, options)
	if err != nil {
		return "", err
	}
	state, err := fleet.Schema(d)
	return l.createTable() + ";\n\n" + markTables.Script(d) + "\n" + state, err
}

const identifier = `[\pL_][\pL\pN_]*`

var (
	tableName  = regexp.MustCompile(`^` + identifier + `(\.` + identifier + `)?$`)
	columnName = regexp.MustCompile(`^` + identifier + `$`)
	zoneName   = regexp.MustCompile(`^([+-]\d\d?:\d\d|[A-Za-z][\w/+-]*)?$`)
)

func newLocks(d database, options []LockOption) (*locks, error) {
	l := &locks{database: d, table: "shedlock", columns: lockColumns{"name", "lock_until", "locked_at", "locked_by"}, zone: time.UTC}
	for _, option := range options {
		option(l)
	}
	l.zoneStated = l.zoneStated || l.dialect == postgres && l.sessionZone != ""
	c := l.columns
	l.spell = strings.NewReplacer("{table}", l.table, "{name}", c.name, "{until}", c.until, "{at}", c.at, "{by}", c.by).Replace
	for _, column := range []string{c.name, c.until, c.at, c.by} {
		if !columnName.MatchString(column) {
			return nil, fmt.Errorf("sqlstore: LockColumns has %.200q; give four names in letters, digits and '_'", column)
		}
	}
	switch {
	case !tableName.MatchString(l.table):
		return nil, fmt.Errorf("sqlstore: LockTable is %.200q; give TABLE or SCHEMA.TABLE, in letters, digits and '_'", l.table)
	case l.zone == nil:
		return nil, errors.New("sqlstore: LockZone is nil; pass the result of time.LoadLocation")
	case l.sessionZone != "" && l.dialect == sqlite:
		return nil, errors.New("sqlstore: SQLite's sessions have no zone; leave out LockSessionZone")
	case !zoneName.MatchString(l.sessionZone):
		return nil, fmt.Errorf(`sqlstore: LockSessionZone is %.200q; give an offset such as "+08:00", or a name that the server knows`, l.sessionZone)
	case l.sessionZone != "" && l.dialect == postgres && !strings.Contains(l.sessionZone, ":"):
		return nil, fmt.Errorf(`sqlstore: LockSessionZone is %.200q, whose daylight saving could end a lease early; on PostgreSQL give a fixed offset such as "+08:00"`, l.sessionZone)
	}
	return l, nil
}
