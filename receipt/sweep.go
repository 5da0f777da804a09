package receipt

import (
	"context"
	"database/sql"
	"math"
	"time"

	"github.com/weft/weft/internal/sqlrun"
)

const (
	maxTaken  = 500
	maxPurged = 2000
	// takeoverDelay is the extra time that a node whose deliveries fail waits before it takes a
	// row, so that other nodes get it first.
	takeoverDelay = 2 * time.Second
)

// dues holds the earliest due of the rows in each state.
type dues [states]int64

// survey reads the earliest due of each state, and the database's clock. It is the only query
// of an idle node.
func (t *Table) survey(ctx context.Context, db sqlrun.DB) (earliest dues, _ error) {
	query := "SELECT " + sqlrun.Clock(db.Dialect)
	var now sql.NullInt64
	var found [states]sql.NullInt64
	args, into := []any{}, []any{&now}
	for s := range states {
		query += ", (SELECT due FROM weft_receipt WHERE state = ? AND app = ? ORDER BY due LIMIT 1)"
		args, into = append(args, int64(s), t.namespace), append(into, &found[s])
	}
	query, args = bind(db.Dialect, query, args...)
	if err := (ownConn{db, t.pool}).Scan(ctx, query, args, into...); err != nil {
		return earliest, err
	}
	if now.Valid {
		t.offset.Store(now.Int64 - time.Now().UnixMicro())
	}
	for s, due := range found {
		if earliest[s] = due.Int64; !due.Valid {
			earliest[s] = math.MaxInt64
		}
	}
	return earliest, nil
}

// sweep takes a batch of the rows that are overdue in each state, and deletes a batch of
// those that have expired. It reports whether more are waiting.
func (t *Table) sweep(ctx context.Context, earliest dues) (more bool, err error) {
	now := t.now()
	t.mu.Lock()
	failing := t.failing()
	t.mu.Unlock()
	overdue := now
	if failing {
		overdue -= takeoverDelay.Microseconds()
	}
	for s := range delivered {
		if earliest[s] <= overdue {
			full, err := t.takeRows(ctx, s, overdue)
			if more = more || full && (s != retrying || !failing); err != nil {
				return false, err
			}
		}
	}
	if earliest[delivered] <= now {
		full, err := t.purge(ctx, now)
		return more || full, err
	}
	return more, nil
}

// selectDue returns the ids of rows that are due, oldest first, and whether there may be more.
func selectDue(ctx context.Context, conn ownConn, namespace string, s state, before, limit int64) (found ids, full bool, err error) {
	size, owedSize := 0, "COALESCE(length(owed), 0)"
	if s == delivered {
		owedSize = "0"
	}
	err = conn.query(ctx, "SELECT id, "+owedSize+" FROM weft_receipt WHERE state = ? AND app = ? AND due <= ? ORDER BY due LIMIT ?"+
		sqlrun.Pick(conn.db.Dialect, "", " /*M!100600 FOR UPDATE SKIP LOCKED */ /*!80001 FOR UPDATE SKIP LOCKED */", ""),
		[]any{int64(s), namespace, before, limit}, func(rows *sql.Rows) error {
			var one id
			var n int
			err := rows.Scan(&one, &n)
			if size < maxBatchBytes {
				found, size = append(found, one), size+n
			}
			return err
		})
	return found, size >= maxBatchBytes || int64(len(found)) == limit, err
}

// takeRows takes over overdue rows, and begins their delivery. It sets their due to a new
// time, and then selects by that time to learn which rows it has got.
func (t *Table) takeRows(ctx context.Context, s state, before int64) (full bool, _ error) {
	var taken []*row
	err := t.batch(ctx, func(ctx context.Context, conn ownConn) (err error) {
		var found ids
		if found, full, err = selectDue(ctx, conn, t.namespace, s, before, maxTaken); err != nil || found == nil {
			return err
		}
		due := t.after(lease)
		if _, err := t.exec(ctx, conn, "UPDATE "+t.byID()+" SET due = ? WHERE id ? AND state = ? AND due <= ?", due, found, int64(s), before); err != nil {
			return err
		}
		return conn.query(ctx, "SELECT id, token, attempts, owed FROM "+t.byID()+" WHERE id ? AND due = ?", []any{found, due}, func(rows *sql.Rows) error {
			r := &row{table: t, due: due}
			var owed []byte
			err := rows.Scan(&r.id, &r.token, &r.attempts, &owed)
			r.err, taken = decodeOwed(r, owed), append(taken, r)
			return err
		})
	})
	if err != nil {
		return false, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range taken {
		switch own := t.active[r.token]; {
		case own == nil:
			t.taken++
			r.activate()
		case own.queued > 0:
			t.failure, t.failedAt = errSlow, time.Now()
		}
	}
	return full, nil
}

func (t *Table) purge(ctx context.Context, now int64) (full bool, _ error) {
	err := t.batch(ctx, func(ctx context.Context, conn ownConn) (err error) {
		var found ids
		if found, full, err = selectDue(ctx, conn, t.namespace, delivered, now, maxPurged); err == nil && found != nil {
			_, err = t.exec(ctx, conn, t.deleteByID()+" WHERE id ? AND state = 3 AND due <= ?", found, now)
		}
		return err
	})
	return full, err
}
