package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/batch"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/internal/sqlstate"
)

// An App's rows are numbered without gaps, and each is written only after the one before it has
// committed. So a node that has read a row has missed none. A sequence would not do: its numbers
// commit in any order. token tells a row from one that took its number after a failover.
var evictionTable = sqlrun.Component{Name: "eviction", Versions: func(d dialect.Dialect) [][]string {
	return [][]string{{fmt.Sprintf(`CREATE TABLE IF NOT EXISTS weft_eviction (
  app %s NOT NULL,
  number bigint NOT NULL,
  token bigint NOT NULL,
  data %s NOT NULL,
  PRIMARY KEY (app, number)
)`, pick(d, "bytea", "binary(16)", "blob"), pick(d, "bytea", "longblob", "blob"))}}
}}

const pageRows = 100

var errReplica = errors.New("the database is a replica, or is read-only; give sqlstore.Use a pool on the primary")

// evictionLog is the [driver.Log] in weft_eviction.
type evictionLog struct {
	*reserved
	app   string // a digest of its name, as a literal
	queue *batch.Queue[driver.Eviction, struct{}]

	// Guarded by the connection's turn.
	last  position // the latest row that this node knows
	noted int64    // the number of that row at the last purge
}

func newEvictionLog(r *reserved, app string) *evictionLog {
	return &evictionLog{reserved: r, app: fmt.Sprintf(pick(r.dialect, "decode('%x', 'hex')", "X'%x'", "X'%x'"), sqlstate.KeyOf(app, "", ""))}
}

// A position is a row, or the zero value before the first.
type position struct{ number, token int64 }

const cursorFormat = "%d-%d"

func (p position) String() string { return fmt.Sprintf(cursorFormat, p.number, p.token) }

type logRow struct {
	position
	data []byte
}

func (l *evictionLog) Evict(_ context.Context, e driver.Eviction) error {
	_, err := l.queue.Ask(e)
	return err
}

// send writes one row for all the evictions. It goes round again if another node has taken the number.
func (l *evictionLog) send(ctx context.Context, requests []*batch.Request[driver.Eviction, struct{}]) {
	data := []byte{noticeFormat}
	for _, q := range requests {
		data = appendNotice(data, q.Question)
	}
	values := pick(l.dialect, "?::bigint, ?::bytea", "?, ?", "?, ?")
	statement := pick(l.dialect, "INSERT", "INSERT IGNORE", "INSERT") + " INTO weft_eviction (app, number, token, data) SELECT " + l.app + ", COALESCE(MAX(number), 0) + 1, " +
		values + " FROM weft_eviction WHERE app = " + l.app + pick(l.dialect, " ON CONFLICT DO NOTHING", "", "")
	err := l.use(ctx, func(ctx context.Context, conn *sql.Conn) (err error) {
		for written := int64(0); written == 0 && err == nil; {
			var result sql.Result
			if result, err = l.db.Exec(ctx, conn, statement, rand.Int64(), data); err == nil {
				written, err = result.RowsAffected()
			}
		}
		return err
	})
	for _, q := range requests {
		q.Err = err
	}
}

func (l *evictionLog) Follow(ctx context.Context, cursor string) (changes driver.Changes, err error) {
	var from position
	_, _ = fmt.Sscanf(cursor, cursorFormat, &from.number, &from.token) // it is empty, or the store's own
	err = l.use(ctx, func(ctx context.Context, conn *sql.Conn) error {
		var rows []logRow
		whole := false
		if cursor != "" {
			found, err := l.read(ctx, conn, "CASE WHEN number > ? THEN data END", fmt.Sprint("number >= ? ORDER BY number LIMIT ", pageRows), from.number, from.number)
			if err != nil {
				return err
			}
			rows, whole = after(from, found)
			changes.More = len(found) == pageRows
		}
		if !whole {
			rows, err := l.read(ctx, conn, "NULL", "number > 0 ORDER BY number DESC LIMIT 1")
			if l.last = (position{}); len(rows) > 0 {
				l.last = rows[0].position
			}
			changes = driver.Changes{Cursor: l.last.String(), Unreadable: true}
			return err
		}
		for _, row := range rows {
			evictions, ok := readNotices(row.data)
			changes.Evictions, changes.Unreadable, from = append(changes.Evictions, evictions...), changes.Unreadable || !ok, row.position
		}
		changes.Cursor, l.last = from.String(), from
		return nil
	})
	return changes, err
}

// after takes the rows from a position on, and returns those that follow it. whole is false if
// any is missing, or if the row at that position is another.
func after(from position, rows []logRow) (_ []logRow, whole bool) {
	if from.number > 0 {
		if len(rows) == 0 || rows[0].position != from {
			return nil, false
		}
		rows = rows[1:]
	}
	return rows, len(rows) == 0 || rows[len(rows)-1].number == from.number+int64(len(rows))
}

// read fails on a replica, whose rows may be old.
func (l *evictionLog) read(ctx context.Context, conn *sql.Conn, data, condition string, args ...any) (found []logRow, _ error) {
	query := "SELECT r.*, " + pick(l.dialect, "pg_is_in_recovery()", "@@global.read_only + 0 > 0", "0") + " FROM (SELECT 1 AS one) always LEFT JOIN " +
		"(SELECT number, token, " + data + " AS data FROM weft_eviction WHERE app = " + l.app + " AND " + condition + ") r ON 1 = 1 ORDER BY r.number"
	err := l.db.Query(ctx, conn, query, args, func(rows *sql.Rows) error {
		var number, token sql.NullInt64
		var data []byte
		var replica bool
		switch err := rows.Scan(&number, &token, &data, &replica); {
		case err != nil:
			return err
		case replica:
			return errReplica
		case number.Valid:
			found = append(found, logRow{position{number.Int64, token.Int64}, data})
		}
		return nil
	})
	return found, err
}

// purge deletes the rows before the one that was the latest at the last purge. That one stays, for the next number.
func (l *evictionLog) purge(ctx context.Context, conn *sql.Conn) error {
	before := min(l.noted, l.last.number)
	l.noted = l.last.number
	_, err := l.db.Exec(ctx, conn, "DELETE FROM weft_eviction WHERE app = "+l.app+" AND number < ?", before)
	return err
}
