package sqlstore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
)

// receiptLife is how long after it was stored a record is recognised if it comes again.
const receiptLife = 30 * 24 * time.Hour

var ruoyiTables = sqlrun.Component{Name: "ruoyi", Versions: func(d dialect.Dialect) [][]string {
	return [][]string{{`CREATE TABLE IF NOT EXISTS weft_ruoyi_receipt (
  id ` + pick(d, "uuid", "binary(16)", "blob") + ` NOT NULL PRIMARY KEY,
  landed_unix bigint NOT NULL
)` + pick(d, "", " ENGINE = InnoDB", " WITHOUT ROWID")}}
}}

// A RuoYi is an [audit.Sink] that writes to RuoYi's sys_oper_log and
// sys_logininfor, which it neither creates nor alters.
//
// They have no column for an id, so each row is committed together with a receipt
// in weft_ruoyi_receipt. A record is stored exactly once, unless it comes again more
// than 30 days later, when its receipt is gone.
type RuoYi struct {
	*schema
	zone *time.Location
}

// NewRuoYi returns the sink. RuoYi's times have no zone, so give the one in which it
// reads them: the serverTimezone of its JDBC URL, which is UTC+8 by default.
func NewRuoYi(c Config, zone *time.Location) (*RuoYi, error) {
	d, err := c.database(defaultTimeout)
	if err != nil {
		return nil, err
	}
	if zone == nil {
		return nil, errors.New("sqlstore: the zone is nil; pass the serverTimezone of RuoYi's JDBC URL")
	}
	return &RuoYi{&schema{component: ruoyiTables, database: d}, zone}, nil
}

// Write implements [audit.Sink].
func (r *RuoYi) Write(ctx context.Context, batch []audit.Record) error {
	return r.use(ctx, func() error {
		for part := range r.dialect.parts(batch) {
			for part := range slices.Chunk(part, 500) { // rows, not arrays, on PostgreSQL too
				if err := r.write(ctx, part); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (r *RuoYi) write(ctx context.Context, part []audit.Record) error {
	if err := r.dropOldReceipts(ctx, 2*len(part)); err != nil {
		return err
	}
	fresh, err := r.withoutReceipt(ctx, part)
	if err != nil || len(fresh) == 0 {
		return err
	}
	err = r.store(ctx, fresh, func(text string) string { return text })
	if len(fresh) == 1 && errors.Is(err, audit.ErrRefused) {
		// Many of RuoYi's databases are in MySQL's utf8, which ends at three bytes.
		err = r.store(ctx, fresh, withinThreeBytes)
	}
	return err
}

func (r *RuoYi) withoutReceipt(ctx context.Context, part []audit.Record) (fresh []*audit.Record, err error) {
	ids := make([]audit.ID, len(part))
	for i := range part {
		ids[i] = part[i].ID
	}
	stored, err := r.selectIDs(ctx, r.db.Pool, "SELECT id FROM weft_ruoyi_receipt WHERE id IN "+marks(len(ids)), r.dialect.idValues(ids)...)
	seen := make(map[audit.ID]bool, len(ids))
	for _, id := range stored {
		seen[id] = true
	}
	for i, id := range ids {
		if !seen[id] {
			seen[id], fresh = true, append(fresh, &part[i])
		}
	}
	return fresh, err
}

func (r *RuoYi) store(ctx context.Context, records []*audit.Record, fix func(string) string) error {
	var receipts []any
	var operations, logins [][]cell
	for _, record := range records {
		receipts = append(receipts, r.dialect.idValue(record.ID), time.Now().Unix())
		if record.Kind == audit.KindOperation {
			operations = append(operations, operationRow(record, r.zone))
		} else {
			logins = append(logins, loginRow(record, r.zone))
		}
	}
	return r.db.Transact(ctx, "BEGIN", func(ctx context.Context, tx sqlrun.Session) error {
		// If another writer has just stored one of these, the key stops this one. That
		// is no refusal: the next try skips the record.
		if _, err := r.db.Exec(ctx, tx, "INSERT INTO weft_ruoyi_receipt (id, landed_unix)"+valuesOf(len(records), []string{"?", "?"}), receipts...); err != nil {
			return err
		}
		if err := r.insert(ctx, tx, "sys_oper_log", operations, fix); err != nil {
			return err
		}
		return r.insert(ctx, tx, "sys_logininfor", logins, fix)
	})
}

// dropOldReceipts deletes more receipts than a write adds, which bounds the table.
func (r *RuoYi) dropOldReceipts(ctx context.Context, limit int) error {
	before := time.Now().Add(-receiptLife)
	_, high := audit.Query{To: before}.Span()
	// The inner LIMIT bounds the search while a backlog of old records is being delivered.
	old, err := r.selectIDs(ctx, r.db.Pool,
		"SELECT id FROM (SELECT id, landed_unix FROM weft_ruoyi_receipt WHERE id < ? ORDER BY id LIMIT ?) r WHERE landed_unix < ?",
		r.dialect.idValue(high), limit, before.Unix())
	if err == nil && len(old) > 0 {
		_, err = r.db.Exec(ctx, r.db.Pool, "DELETE FROM weft_ruoyi_receipt WHERE id IN "+marks(len(old)), r.dialect.idValues(old)...)
	}
	return err
}
