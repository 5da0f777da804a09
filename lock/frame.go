package lock

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// A frame is one call under a lock. Its context carries it.
type frame struct {
	cancel context.CancelCauseFunc
	hold   *hold
	outer  *frame
	ended  atomic.Bool
}

type frameKey struct{}

// Assert checks that the caller still holds its locks. It returns [ErrNotHeld] outside any
// lock, and [ErrLost] if one of the locks around ctx is lost. It reads the clock, so it is
// right even just after a long pause of the process.
func Assert(ctx context.Context) error {
	f, _ := ctx.Value(frameKey{}).(*frame)
	if f == nil || f.ended.Load() {
		return ErrNotHeld
	}
	for ; f != nil; f = f.outer {
		if !f.ended.Load() && !f.hold.valid() {
			return ErrLost
		}
	}
	return nil
}

// Extend gives the innermost lock a new atleast and atmost, both counted from now.
func Extend(ctx context.Context, atLeast, atMost time.Duration) error {
	if err := checkTimes(atLeast, atMost); err != nil {
		return fmt.Errorf("lock: %w", err)
	}
	if err := Assert(ctx); err != nil {
		return err
	}
	return ctx.Value(frameKey{}).(*frame).hold.extend(ctx, atLeast, atMost)
}
