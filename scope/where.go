package scope

import (
	"fmt"
	"strconv"
	"strings"
)

// A Dialect is a database's SQL.
type Dialect int

// The dialects.
const (
	Postgres Dialect = iota + 1
	MySQL            // from 8.0, and MariaDB from 10.6
	SQLite
)

// maxListed is the most departments that get a parameter each, which lets the
// planner weigh them and use an index. More travel as one JSON array.
const maxListed = 500

// Where returns the scope as a parenthesised condition with ? placeholders, and
// its arguments, none of which is a slice. That suits MySQL's and SQLite's
// drivers, and GORM on any database. It panics on an unknown dialect.
func (s Scope) Where(d Dialect) (condition string, args []any) {
	return s.where(d, func(int) string { return "?" })
}

// WhereFrom is [Scope.Where] for PostgreSQL's drivers: its placeholders are
// $first and those after it.
func (s Scope) WhereFrom(first int) (condition string, args []any) {
	return s.where(Postgres, func(i int) string { return "$" + strconv.Itoa(first+i) })
}

func (s Scope) where(d Dialect, placeholder func(i int) string) (string, []any) {
	inArray := d.inArray()
	s.use()
	if s.all {
		return "(1 = 1)", nil
	}
	var terms []string
	var args []any
	bind := func(value any) string {
		args = append(args, value)
		return placeholder(len(args) - 1)
	}
	if s.depts.Len() > maxListed {
		terms = append(terms, fmt.Sprintf(inArray, s.columns.dept.in(d), bind(s.depts.json)))
	} else if s.depts.Len() > 0 {
		list := make([]string, s.depts.Len())
		for i, id := range s.depts.ids {
			list[i] = bind(id)
		}
		terms = append(terms, s.columns.dept.in(d)+" IN ("+strings.Join(list, ", ")+")")
	}
	if s.user != "" {
		terms = append(terms, s.columns.user.in(d)+" = "+bind(s.user))
	}
	if len(terms) == 0 {
		return "(1 = 0)", nil
	}
	return "(" + strings.Join(terms, " OR ") + ")", args
}

// inArray returns the format of a test that a column is in a JSON array, such
// that the database reads the array once and looks rows up by hash or index.
func (d Dialect) inArray() string {
	switch d {
	case Postgres:
		// IS TRUE keeps it a hashed subplan. As a join it would scan the array for
		// each row whenever the planner expects few rows.
		return "(%s IN (SELECT CAST(value AS bigint) FROM json_array_elements_text(CAST(CAST(%s AS text) AS json)))) IS TRUE"
	case MySQL:
		// DISTINCT makes it a temporary table with a key.
		return "%s IN (SELECT id FROM (SELECT DISTINCT id FROM JSON_TABLE(%s, '$[*]' COLUMNS (id BIGINT PATH '$')) AS weft_ids) AS weft_depts)"
	case SQLite:
		return "%s IN (SELECT value FROM json_each(%s))"
	default:
		panic(fmt.Sprintf("scope: %d is no dialect; pass scope.Postgres, scope.MySQL or scope.SQLite", d))
	}
}
