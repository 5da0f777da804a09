package database

import (
	"context"

	"github.com/weft/weft/datasource"
)

// All returns a query's rows, and never nil. columns says where in a T each column goes.
func All[T any](ctx context.Context, db *datasource.DB, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()

	all := []T{}
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}
