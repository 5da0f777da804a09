package sqlstate

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
)

// selection returns the end of a query for the open rows.
func (b *Batch) selection() (string, []any) {
	if b.db.Dialect == dialect.Postgres {
		return " FROM weft_state WHERE id = ANY (?::bytea[])", []any{b.array(func(text []byte, r *row) []byte { return sqlrun.AppendElement(text, r.key[:]) })}
	}
	text := []byte(" FROM weft_state" + sqlrun.Pick(b.db.Dialect, "", " FORCE INDEX (PRIMARY)", "") + " WHERE id IN (")
	for _, r := range b.open {
		text = append(sqlrun.AppendBytes(text, r.key[:]), ',')
	}
	text[len(text)-1] = ')'
	return string(text), nil
}

// array returns one of PostgreSQL's. Each element ends with a comma.
func (b *Batch) array(element func([]byte, *row) []byte) string {
	text := append(make([]byte, 0, 40*len(b.open)), '{')
	for _, r := range b.open {
		text = element(text, r)
	}
	text[len(text)-1] = '}'
	return string(text)
}

// read fills in the open rows, and returns the database's time.
func (b *Batch) read(ctx context.Context, on sqlrun.Session) (time.Time, error) {
	for _, r := range b.open {
		r.expires, r.writers, r.data, r.tooLarge = 0, nil, nil, false
	}
	from, args := b.selection()
	data := "data"
	if b.MaxValue > 0 {
		data = "CASE WHEN length(data) <= " + strconv.Itoa(b.MaxValue) + " THEN data END"
	}
	var clock sql.NullInt64
	err := b.db.Query(ctx, on, "SELECT id, expires, writers, "+data+from+" UNION ALL SELECT NULL, "+sqlrun.Clock(b.db.Dialect)+", NULL, NULL", args, func(rows *sql.Rows) error {
		var id, writers []byte
		var data sql.Null[[]byte]
		var expires sql.NullInt64
		err := rows.Scan(&id, &expires, &writers, &data)
		if i, found := slices.BinarySearchFunc(b.open, id, func(r *row, id []byte) int { return bytes.Compare(r.key[:], id) }); found {
			r := b.open[i]
			r.expires, r.writers, r.data, r.tooLarge = expires.Int64, writers, data.V, !data.Valid && b.MaxValue > 0
		} else {
			clock = expires
		}
		return err
	})
	return timeOf(clock), err
}

// write stores each open row whose last writer is still the one that was read.
func (b *Batch) write(ctx context.Context, on sqlrun.Session) (written int64, _ error) {
	const onConflict = " ON CONFLICT (id) DO UPDATE SET expires = excluded.expires, writers = excluded.writers, data = excluded.data" +
		" WHERE substr(weft_state.writers, 1, 8) = substr(excluded.writers, 9, 8)"
	const unchanged = "IF(substr(writers, 1, 8) = substr(VALUES(writers), 9, 8), "
	const onDuplicate = " ON DUPLICATE KEY UPDATE expires = " + unchanged + "VALUES(expires), expires), data = " + unchanged + "VALUES(data), data), " +
		"writers = " + unchanged + "VALUES(writers), writers)" // last, as MySQL assigns in order
	text, args := []byte("INSERT INTO weft_state (id, expires, writers, data) "), []any(nil)
	if b.db.Dialect == dialect.Postgres {
		text = append(text, "SELECT * FROM unnest(?::bytea[], ?::bigint[], ?::bytea[], ?::bytea[])"...)
		args = []any{
			b.array(func(text []byte, r *row) []byte { return sqlrun.AppendElement(text, r.key[:]) }),
			b.array(func(text []byte, r *row) []byte { return append(strconv.AppendInt(text, r.expires, 10), ',') }),
			b.array(func(text []byte, r *row) []byte { return sqlrun.AppendElement(text, r.writers) }),
			b.array(func(text []byte, r *row) []byte { return sqlrun.AppendElement(text, r.data) }),
		}
	} else {
		text = append(text, "VALUES "...)
		for _, r := range b.open {
			text = append(strconv.AppendInt(append(sqlrun.AppendBytes(append(text, '('), r.key[:]), ','), r.expires, 10), ',')
			text = append(sqlrun.AppendBytes(append(sqlrun.AppendBytes(text, r.writers), ','), r.data), "),"...)
		}
		text = text[:len(text)-1]
	}
	result, err := b.db.Exec(ctx, on, string(text)+sqlrun.Pick(b.db.Dialect, onConflict, onDuplicate, onConflict), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// lockedRound is a round that no other node can overtake. A node that hangs in it loses its locks after a second.
func (b *Batch) lockedRound(ctx context.Context, on sqlrun.Session) (err error) {
	d := b.db.Dialect
	if d == dialect.MySQL {
		if _, err := b.db.Exec(ctx, on, "SET @weft_wait = @@wait_timeout, wait_timeout = 1"); err != nil {
			return err
		}
		defer func() {
			_, restoreErr := b.db.Exec(ctx, on, "SET wait_timeout = @weft_wait")
			err = cmp.Or(restoreErr, err)
		}()
	}
	_, err = b.db.Exec(ctx, on, sqlrun.Pick(d, "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '1s'", "BEGIN", "BEGIN IMMEDIATE"))
	if err != nil {
		return err
	}
	if from, args := b.selection(); d != dialect.SQLite {
		err = b.db.Query(ctx, on, "SELECT 1"+from+" ORDER BY id FOR UPDATE", args, func(*sql.Rows) error { return nil })
	}
	if err == nil {
		err = b.round(ctx, on, true)
	}
	if err == nil {
		_, err = b.db.Exec(ctx, on, "COMMIT")
	}
	if err != nil {
		_, _ = b.db.Exec(ctx, on, "ROLLBACK") // if this fails too, the connection is broken
	}
	return err
}
