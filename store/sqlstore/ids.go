package sqlstore

import (
	"context"
	"database/sql"

	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/sqlrun"
)

func (d flavor) idValue(id audit.ID) any {
	if d == postgres {
		return id.String()
	}
	return id[:]
}

func (d flavor) idValues(ids []audit.ID) []any {
	values := make([]any, len(ids))
	for i, id := range ids {
		values[i] = d.idValue(id)
	}
	return values
}

// A scannedID reads what idValue wrote.
type scannedID audit.ID

func (id *scannedID) Scan(value any) error {
	var text sql.NullString
	if err := text.Scan(value); err != nil {
		return err
	}
	if len(text.String) == len(id) {
		copy(id[:], text.String)
		return nil
	}
	return (*audit.ID)(id).UnmarshalText([]byte(text.String))
}

func (d database) selectIDs(ctx context.Context, on sqlrun.Session, statement string, args ...any) (ids []audit.ID, err error) {
	err = d.db.Query(ctx, on, statement, args, func(rows *sql.Rows) error {
		ids = append(ids, audit.ID{})
		return rows.Scan((*scannedID)(&ids[len(ids)-1]))
	})
	return ids, err
}
