// Package notfound knows how data layers say that there is no such row.
package notfound

import (
	"database/sql"
	"errors"
	"slices"
)

// IsMissingRow knows gorm.ErrRecordNotFound by its text, as weft does not import GORM.
func IsMissingRow(err error) bool { return errors.Is(err, sql.ErrNoRows) || holdsGORMs(err) }

func holdsGORMs(err error) bool {
	switch e := err.(type) { //nolint:errorlint // the tree is walked node by node
	case interface{ Unwrap() error }:
		return holdsGORMs(e.Unwrap())
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(e.Unwrap(), holdsGORMs)
	}
	return err != nil && err.Error() == "record not found"
}
