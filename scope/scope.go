package scope

import (
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"sync/atomic"
)

// A Scope is the rows that one caller may see in one method. It is immutable,
// and the zero Scope has no rows. Calling any of its methods counts as using it.
type Scope struct {
	all     bool
	depts   Depts
	user    string // whose own rows are in scope, or ""
	columns *columns
	used    *atomic.Bool // nil outside a directive
}

// Contains reports whether a row of the given department and user is in scope.
// Pass 0 or "" for what the row does not have.
func (s Scope) Contains(dept int64, user string) bool {
	s.use()
	return s.all || s.depts.Contains(dept) || user != "" && user == s.user
}

// Values are a scope as arguments for a query whose text is fixed, such as
// sqlc's. A row is in scope if any of the three admits it.
type Values struct {
	All   bool           // every row
	Depts Depts          // the rows of these departments
	User  sql.NullString // the rows of this user
}

// Values returns the scope as plain values.
func (s Scope) Values() Values {
	s.use()
	return Values{s.all, s.depts, sql.NullString{String: s.user, Valid: s.user != ""}}
}

func (s Scope) use() {
	if s.used != nil {
		s.used.Store(true)
	}
}

// fingerprint is equal for equal scopes, however their roles made them up.
func (s Scope) fingerprint() string {
	if s.all {
		return "all"
	}
	sum := sha256.Sum256(append(s.depts.sum[:], s.user...))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}
