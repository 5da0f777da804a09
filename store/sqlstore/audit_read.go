package sqlstore

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
)

// Find implements [audit.Reader].
func (a *Audit) Find(ctx context.Context, q audit.Query) (audit.Page, error) {
	q, err := q.Resolve(ctx)
	if err != nil {
		return audit.Page{}, err
	}
	var page audit.Page
	err = a.use(ctx, func() (err error) {
		var ids []audit.ID
		if q.Text == "" {
			ids, err = a.search(ctx, q, q.Limit+1)
		} else {
			ids, page.Next, err = a.scan(ctx, q)
		}
		if err != nil {
			return err
		}
		if len(ids) > q.Limit {
			ids, page.Next = ids[:q.Limit], ids[q.Limit-1]
		}
		page.Records, err = a.load(ctx, ids)
		return err
	})
	return page, unreadable(err)
}

// Get implements [audit.Reader].
func (a *Audit) Get(ctx context.Context, id audit.ID) (audit.Record, error) {
	var found []audit.Record
	if err := a.use(ctx, func() (err error) { found, err = a.load(ctx, []audit.ID{id}); return err }); err != nil {
		return audit.Record{}, unreadable(err)
	}
	tenant := storable(weft.Tenant(ctx), audit.MaxTextBytes)
	if len(found) == 0 || tenant != "" && tenant != found[0].Tenant {
		return audit.Record{}, audit.ErrNotFound
	}
	return found[0], nil
}

func newestFirst(a, b audit.ID) int { return bytes.Compare(b[:], a[:]) }

// withIDs returns the end of a statement for the App's rows of the given ids.
func (a *Audit) withIDs(ids []audit.ID) (string, []any) {
	return " FROM weft_audit WHERE app = " + a.dialect.textMark() + " AND id IN " + marks(len(ids)),
		append([]any{a.dialect.textValue(a.app)}, a.dialect.idValues(ids)...)
}

// load returns the records that exist, newest first.
func (a *Audit) load(ctx context.Context, ids []audit.ID) (records []audit.Record, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	columns := []string{strings.Replace(plainColumns, "occurred_at", a.dialect.timeText("occurred_at"), 1)}
	for _, c := range textColumns {
		columns = append(columns, a.dialect.textOf(c.name))
	}
	from, args := a.withIDs(ids)
	err = a.db.Query(ctx, a.db.Pool, "SELECT "+strings.Join(columns, ", ")+from, args, func(rows *sql.Rows) error {
		records = append(records, audit.Record{})
		return scanRecord(rows, &records[len(records)-1])
	})
	slices.SortFunc(records, func(a, b audit.Record) int { return newestFirst(a.ID, b.ID) })
	return records, err
}

func scanRecord(rows *sql.Rows, r *audit.Record) (err error) {
	var at, addr string
	into := []any{(*scannedID)(&r.ID), &at, &r.Duration, &r.Kind, &r.Action, &r.Operator, &r.Status, &addr}
	for _, c := range textColumns {
		into = append(into, c.of(r))
	}
	if err := rows.Scan(into...); err != nil {
		return err
	}
	if r.Time, err = time.Parse(timeLayout, at); err != nil {
		return err
	}
	return r.Addr.UnmarshalText([]byte(addr))
}

func unreadable(err error) error {
	if err == nil || weft.CodeOf(err) != weft.Internal {
		return err
	}
	return weft.Wrap(weft.Unavailable, "", err)
}
