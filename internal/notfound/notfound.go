// Package notfound knows how data layers say that there is no such row.
package notfound

import (
	"database/sql"
	"errors"
	"slices"
)

// IsMissingRow reports whether err is or wraps [sql.ErrNoRows] or gorm.ErrRecordNotFound. It knows the
// second by its text, as weft does not import GORM.
func IsMissingRow(err error) bool { return errors.Is(err, sql.ErrNoRows) || wrapsGORMNotFound(err) }

func wrapsGORMNotFound(err error) bool {
	switch e := err.(type) { //nolint:errorlint // the tree is walked node by node
	case interface{ Unwrap() error }:
		return wrapsGORMNotFound(e.Unwrap())
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(e.Unwrap(), wrapsGORMNotFound)
	}
	return err != nil && err.Error() == "record not found"
}
