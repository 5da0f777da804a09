package lock

import (
	"context"
	"fmt"
)

type skipKey struct{}

// SkipIfBusy returns the context in which a scheduler calls the method with this
// full name. If that method's own lock is busy, the call does not wait, and returns
// a [*SkippedError]. If the store fails, it returns a [*NotRunError].
func SkipIfBusy(ctx context.Context, method string) context.Context {
	return context.WithValue(ctx, skipKey{}, method)
}

// A SkippedError says that a scheduled run was skipped, because its lock was busy.
// It is also an [ErrBusy].
type SkippedError struct{ Name string }

func (e *SkippedError) Error() string { return fmt.Sprintf("lock: %q: %v", e.Name, ErrBusy) }

// Unwrap returns [ErrBusy].
func (e *SkippedError) Unwrap() error { return ErrBusy }

// A NotRunError says that a scheduled run did not begin, because the store of its lock has failed.
type NotRunError struct{ Err error }

func (e *NotRunError) Error() string { return e.Err.Error() }

// Unwrap returns the store's error.
func (e *NotRunError) Unwrap() error { return e.Err }
