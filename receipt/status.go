package receipt

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/hex"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/sqlrun"
)

const (
	maxCounted = 10_000 // in each state of each table
	maxListed  = 50
)

// Stats count the App's receipts that could not be delivered, as of the last second. Each
// count stops at 10,000 for each database.
type Stats struct {
	Retrying int64 // wait for the end of an outage
	Refused  int64 // wait for a person
}

// Stats returns the counts of receipts that could not be delivered. It does not query the
// database.
func (o *Outbox) Stats() (s Stats) {
	for _, t := range o.all() {
		s.Retrying += t.waiting[retrying].Load()
		s.Refused += t.waiting[refused].Load()
	}
	return s
}

// publish registers the metrics. It is called for the first table, since [weft.WithMetrics]
// may follow [Of].
func (o *Outbox) publish() {
	o.published.Do(func() {
		o.delivered = o.app.Counter(weft.Series{Metric: "receipt.delivered"})
		o.app.Gauge(weft.Series{Metric: "receipt.waiting", Case: "retrying"}, func() int64 { return o.Stats().Retrying })
		o.app.Gauge(weft.Series{Metric: "receipt.waiting", Case: "refused"}, func() int64 { return o.Stats().Refused })
	})
}

func (t *Table) countWaiting(ctx context.Context, earliest dues) {
	for _, s := range [...]state{retrying, refused} {
		var n int64
		if earliest[s] == math.MaxInt64 || t.scan(ctx, t.conn(), "SELECT count(*) FROM (SELECT 1 FROM weft_receipt WHERE state = ? AND app = ? LIMIT ?) r",
			[]any{int64(s), t.namespace, int64(maxCounted)}, &n) == nil {
			t.waiting[s].Store(n)
		}
	}
}

// A Failure is a receipt that could not be delivered.
type Failure struct {
	Datasource string
	ID         string // the row's, in hex
	Refused    bool
	Attempts   int64
	Error      string
}

// Failures returns up to fifty receipts that could not be delivered, the refused ones first.
// After an error it also returns those that it has read.
func (o *Outbox) Failures(ctx context.Context) (all []Failure, _ error) {
	tables := o.all()
	slices.SortFunc(tables, func(a, b *Table) int { return strings.Compare(a.name, b.name) })
	for _, s := range [...]state{refused, retrying} {
		for _, t := range tables {
			if t.waiting[s].Load() == 0 || len(all) == maxListed {
				continue
			}
			err := t.conn().query(ctx, "SELECT id, attempts, COALESCE(error, '') FROM weft_receipt WHERE state = ? AND app = ? ORDER BY due LIMIT ?",
				[]any{int64(s), t.namespace, int64(maxListed - len(all))}, func(rows *sql.Rows) error {
					var row id
					f := Failure{Datasource: t.name, Refused: s == refused}
					err := rows.Scan(&row, &f.Attempts, &f.Error)
					f.ID = hex.EncodeToString(row[:])
					all = append(all, f)
					return err
				})
			if err != nil {
				return all, err
			}
		}
	}
	return all, nil
}

// Undelivered returns the entries of a kind that contain some bytes, and may not have been delivered yet.
// It reads each row that waits for a delivery, outside any transaction.
func (t *Table) Undelivered(ctx context.Context, kind string, part []byte) (entries [][]byte, _ error) {
	if s := t.ready(ctx); s.err != nil || s.none {
		return nil, s.err
	}
	query := "SELECT owed FROM weft_receipt WHERE state IN (?, ?, ?) AND app = ? AND " + sqlrun.Pick(t.Dialect(), "position(? IN owed)", "instr(owed, ?)", "instr(owed, ?)") + " > 0"
	err := t.conn().query(ctx, query, []any{int64(pending), int64(retrying), int64(refused), t.namespace, part}, func(rows *sql.Rows) error {
		var owed []byte
		var r row
		if err := rows.Scan(&owed); err != nil {
			return err
		}
		_ = decodeOwed(&r, owed) // a damaged row has no entries
		for _, it := range r.items {
			if it.kind == kind && bytes.Contains(it.data, part) {
				entries = append(entries, it.data)
			}
		}
		return nil
	})
	return entries, err
}
