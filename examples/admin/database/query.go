package database

import (
	"context"
	"fmt"
	"strings"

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

// In returns the condition "IN ($1, $2, …)" and its arguments.
func In[T any](values []T) (condition string, args []any) {
	if len(values) == 0 {
		return "IN (NULL)", nil // PostgreSQL refuses an empty list
	}
	var marks []string
	for i, v := range values {
		marks, args = append(marks, fmt.Sprint("$", i+1)), append(args, v)
	}
	return "IN (" + strings.Join(marks, ", ") + ")", args
}
