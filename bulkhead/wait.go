package bulkhead

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/vary"
)

// A wait is the time that one call spends waiting: for a place on its node, and then for one in the
// fleet.
type wait struct {
	*Bulkhead
	in    *compartment
	began time.Time // zero if the call has not waited
}

// until gives acquire what is left of the time. It returns ErrFull if that ends first.
func (w *wait) until(ctx context.Context, acquire func(context.Context) error) error {
	in := w.in
	vary.Await(ctx, func(other context.Context) bool { return in.placeOf(other) != nil })
	defer w.waiting.Add(-1)
	if w.waiting.Add(1) > maxWaiting || w.wait == 0 {
		return ErrFull
	}
	if w.began.IsZero() {
		w.began = time.Now()
	}
	bounded, cancel := context.WithDeadline(ctx, w.began.Add(w.wait))
	defer cancel()
	err := acquire(bounded)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w: %w", ErrFull, ctx.Err()) // so that no breaker counts it as the service's timeout
	} else if err != nil && ctx.Err() == nil && bounded.Err() != nil {
		return ErrFull
	}
	return err
}

// end counts the call, and returns err.
func (w *wait) end(ctx context.Context, err error) error {
	if err == nil && w.began.IsZero() {
		w.admitted.Add(1)
		return nil
	}
	e, count := weft.Event{Name: "bulkhead.wait", Of: w.name, Err: err}, w.waited
	if err != nil {
		e.Name, count = "bulkhead.full", w.refused
	}
	if count.Add(1); !w.began.IsZero() {
		e.Wait = time.Since(w.began)
		w.waitTime.Add(int(e.Wait.Milliseconds()))
	}
	w.app.Report(ctx, e)
	return err
}
