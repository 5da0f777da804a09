package sqlstore

import (
	"context"
	"database/sql"
	"strings"

	"github.com/weft/weft/audit"
)

// No index finds a part of a text, so a page reads only so many of the records that the
// other filters leave. They are compared here, since each database has its own idea of
// letter case, and SQLite knows that of ASCII alone.
const (
	scanRecords = 5000     // for one page
	scanBytes   = 16 << 20 // likewise
	scanStep    = 1000     // records for one statement
)

// scan returns the ids of the newest records that have q.Text. Unless those are more than
// q.Limit, or there are no older records, it also returns the last id that it has read.
func (a *Audit) scan(ctx context.Context, q audit.Query) (found []audit.ID, stoppedAt audit.ID, _ error) {
	hasText := q.TextFilter()
	for records, bytes := 0, 0; records < scanRecords && bytes < scanBytes; records += scanStep {
		ids, err := a.search(ctx, q, scanStep)
		if err != nil || len(ids) == 0 {
			return found, audit.ID{}, err
		}
		var r audit.Record
		matches := map[audit.ID]bool{}
		statement, args := a.selectTexts(ids)
		err = a.db.Query(ctx, a.db.Pool, statement, args, func(rows *sql.Rows) error {
			err := rows.Scan((*scannedID)(&r.ID), &r.Title, &r.Args, &r.Result, &r.RequestID)
			if bytes += len(r.Args) + len(r.Result); hasText(&r) {
				matches[r.ID] = true
			}
			return err
		})
		for _, id := range ids {
			if matches[id] {
				found = append(found, id)
			}
		}
		if err != nil || len(found) > q.Limit || len(ids) < scanStep {
			return found, audit.ID{}, err
		}
		q.Cursor = ids[len(ids)-1]
	}
	return found, q.Cursor, nil
}

// selectTexts returns the statement for what the search reads of the given records.
func (a *Audit) selectTexts(ids []audit.ID) (string, []any) {
	d := a.dialect
	columns := "SELECT id, " + d.textOf("title") + ", " + d.textOf("args") + ", " + d.textOf("result") + ", " + d.textOf("request_id")
	if d != postgres {
		from, args := a.withIDs(ids)
		return columns + from, args
	}
	// Given so long a list and old statistics, PostgreSQL would read the whole table. This makes it look up each id.
	list := make([]string, len(ids))
	for i, id := range ids {
		list[i] = id.String()
	}
	return "SELECT r.* FROM unnest(string_to_array(?::text, ',')::uuid[]) wanted, LATERAL (" + columns +
		" FROM weft_audit WHERE app = ? AND id = wanted LIMIT 1) r", []any{strings.Join(list, ","), a.app}
}
