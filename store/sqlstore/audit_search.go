package sqlstore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/sqlrun"
)

// Every index ends in (app, id), and ids sort by time. So a page is a short walk
// backwards along one index, whatever the table's size. The index is chosen here:
// a planner goes by averages, and for a rare value would walk the whole table.

// search returns the ids of the newest records that match, up to limit.
func (a *Audit) search(ctx context.Context, q audit.Query, limit int) (ids []audit.ID, err error) {
	statement, args := a.searchStatement(q, limit)
	if a.dialect == postgres {
		err = a.db.Transact(ctx, "BEGIN", func(ctx context.Context, tx sqlrun.Session) error {
			// PostgreSQL takes no hints. But if it may not sort, one index alone has the order.
			_, err := a.db.Exec(ctx, tx, "SELECT set_config('enable_sort', 'off', true), set_config('enable_incremental_sort', 'off', true)")
			if err == nil {
				ids, err = a.selectIDs(ctx, tx, statement, args...)
			}
			return err
		})
	} else {
		ids, err = a.selectIDs(ctx, a.db.Pool, statement, args...)
	}
	slices.SortFunc(ids, newestFirst)
	return ids[:min(len(ids), limit)], err
}

func (a *Audit) searchStatement(q audit.Query, limit int) (string, []any) {
	d := a.dialect
	low, high := q.Span()
	where, args := "app = "+d.textMark()+" AND id >= ? AND id < ?", []any{d.textValue(a.app), d.idValue(low), d.idValue(high)}
	lead := ""                                             // the first column of the index to walk
	for _, f := range [...]struct{ column, value string }{ // the most telling first
		{"user_id", q.User}, {"user_name", q.UserName}, {"tenant", q.Tenant}, {"title", q.Title},
	} {
		if f.value == "" {
			continue
		}
		value, equal := storable(f.value, audit.MaxTextBytes), f.column+" = "+d.textMark()
		if lead == "" {
			lead, equal = f.column, d.equals(f.column, d.textMark(), "text")
		}
		// The second term admits a partial index or, in MySQL, counts trailing spaces.
		where += " AND " + equal + " AND " + pick(d, f.column+" <> ''", fmt.Sprintf("LENGTH(%s) = %d", f.column, len(value)), f.column+" <> ''")
		args = append(args, d.textValue(value))
	}
	statuses, actions, kinds := numbers(q.Statuses, audit.StatusFailure), numbers(q.Actions, audit.ActionClean), numbers(q.Kinds, audit.KindLogout)
	switch {
	case len(q.Statuses)+len(q.Actions)+len(q.Kinds) == 0:
		return d.walk(lead, where, limit), args
	case lead != "":
		where += fmt.Sprintf(" AND status IN (%s) AND action IN (%s) AND kind IN (%s)",
			strings.Join(statuses, ", "), strings.Join(actions, ", "), strings.Join(kinds, ", "))
		return d.walk(lead, where, limit), args
	}
	// These three have few values, so they share an index, with a walk for each combination.
	var walks []string
	for _, status := range statuses {
		for _, action := range actions {
			for _, kind := range kinds {
				terms := fmt.Sprintf("%s AND %s AND action = %s AND kind = %s", where, d.equals("status", status, "smallint"), action, kind)
				walks = append(walks, "SELECT id FROM ("+d.walk("status", terms, limit)+") w")
			}
		}
	}
	return strings.Join(walks, " UNION ALL "), slices.Repeat(args, len(walks))
}

// numbers returns the chosen values once each, or all values if none is chosen.
func numbers[T ~uint8](chosen []T, last T) (all []string) {
	for value := range last + 1 {
		if len(chosen) == 0 || slices.Contains(chosen, value) {
			all = append(all, decimal(value))
		}
	}
	return all
}

// equals compares the first column of an index. After a plain =, PostgreSQL would
// drop the column from ORDER BY, and the primary key would have the order too.
func (d flavor) equals(column, value, sqlType string) string {
	if d == postgres {
		return column + " = ANY (ARRAY[" + value + "::" + sqlType + "])"
	}
	return column + " = " + value
}

// walk selects ids along the index that begins with lead, or else the primary key.
func (d flavor) walk(lead, where string, limit int) string {
	hint, order := pick(d, "", " FORCE INDEX (PRIMARY)", ""), "id DESC"
	if lead != "" {
		hint = pick(d, "", " FORCE INDEX (weft_audit_"+lead+")", " INDEXED BY weft_audit_"+lead)
		order = pick(d, lead+" DESC, ", "", "") + order
	}
	return fmt.Sprintf("SELECT id FROM weft_audit%s WHERE %s ORDER BY %s LIMIT %d", hint, where, order, limit)
}
