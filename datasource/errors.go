package datasource

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/sqlerr"
)

var (
	// ErrUnknownSource is returned for a route to a name that no source has, or has
	// any longer. No SQL is run.
	ErrUnknownSource = errors.New("no such datasource")

	// ErrPoolExhausted is returned when a call that is in a transaction needs a
	// second connection, as for a new transaction, and the pool has none.
	ErrPoolExhausted error = &weft.Error{
		Code: weft.Unavailable, Message: "the database is busy",
		Cause: errors.New("datasource: a call in a transaction needs a second connection, and the pool is exhausted; " +
			"raise SetMaxOpenConns or MaxConns, or run it after the commit"),
	}

	// ErrRolledBack is returned, with the cause, when a transaction cannot commit
	// because work inside it failed and the failure was ignored.
	ErrRolledBack = errors.New("datasource: the transaction is rolled back, since work inside it failed")

	// ErrConflict is returned, with the driver's error, for a transaction that was
	// rolled back because of another one: by a deadlock, a serialization failure or
	// SQLITE_BUSY. It may succeed if it is run again.
	ErrConflict error = &weft.Error{Code: weft.Conflict, Message: "others are changing the same data; try again"}

	// ErrInDoubt is returned, with the cause, for a commit or a write outside a transaction
	// whose answer was lost. A transaction that has a receipt gets its true outcome instead,
	// if the database answers within ten seconds.
	ErrInDoubt = errors.New("it may or may not have taken effect; check before you repeat the work")
)

// markConflict adds [ErrConflict] to a deadlock or a similar error, unless the application has
// given it a code.
func markConflict(err error) error {
	if sqlerr.Of(err).Clashed() && weft.CodeOf(err) == weft.Internal {
		return fmt.Errorf("%w: %w", ErrConflict, err)
	}
	return err
}

// markDown gives the code Unavailable to the error of a database that is down.
func markDown(ctx context.Context, err error) error {
	if sqlerr.Down(err) && ctx.Err() == nil && weft.CodeOf(err) != weft.Unavailable {
		return unavailable(err)
	}
	return err
}

func unavailable(err error) error {
	if errors.Is(err, driver.ErrBadConn) { // which would make the facade, or a library, send it again
		text := err.Error()
		if errors.Is(err, ErrInDoubt) {
			return weft.Wrap(weft.Unavailable, "", fmt.Errorf("%s%w", strings.TrimSuffix(text, ErrInDoubt.Error()), ErrInDoubt))
		}
		err = errors.New(text)
	}
	return weft.Wrap(weft.Unavailable, "", err)
}

// unknown returns the error for a missing source. It does not list the other sources, as a
// request may have chosen this name and the others may be tenants.
func unknown(name string) error {
	return fmt.Errorf("datasource %q: %w; pass it to datasource.New, or to Add", name, ErrUnknownSource)
}
