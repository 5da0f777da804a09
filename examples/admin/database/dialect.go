package database

import (
	"github.com/weft/weft/scope"
	"github.com/weft/weft/store/sqlstore"
)

// A Dialect holds the little in which SQLite and PostgreSQL differ here.
type Dialect struct {
	Scope scope.Dialect
	Store sqlstore.Dialect

	serialKey  string // the type of a primary key that numbers itself
	lockSchema string // makes other nodes' migrations wait until the transaction ends
}

var sqlite = Dialect{
	Scope: scope.SQLite, Store: sqlstore.SQLite,
	serialKey:  "INTEGER PRIMARY KEY AUTOINCREMENT",
	lockSchema: "SELECT 1", // BEGIN IMMEDIATE has the lock already
}

// Where returns a data scope as a condition, for a query that has no other arguments.
func (d Dialect) Where(visible scope.Scope) (condition string, args []any) {
	if d.Scope == scope.Postgres {
		return visible.WhereFrom(1)
	}
	return visible.Where(d.Scope)
}
