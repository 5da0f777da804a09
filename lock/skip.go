package lock

import (
	"context"
	"fmt"
)

type skipKey struct{}

// SkipIfBusy returns the context in which a scheduler calls the method with this
// full name. If that method's own lock is busy, the call does not wait, and returns
// a [*SkippedError].
func SkipIfBusy(ctx context.Context, method string) context.Context {
	return context.WithValue(ctx, skipKey{}, method)
}

// A SkippedError says that a scheduled run was skipped, because its lock was busy.
// It is also an [ErrBusy].
type SkippedError struct{ Name string }

func (e *SkippedError) Error() string { return fmt.Sprintf("lock: %q: %v", e.Name, ErrBusy) }

// Unwrap returns [ErrBusy].
func (e *SkippedError) Unwrap() error { return ErrBusy }
