package audit

import (
	"context"
	"sync/atomic"

	"github.com/weft/weft"
)

const (
	notCommitted = "the enclosing transaction did not commit"
	mayStand     = notCommitted + ", but some of the call's work may stand"
)

// recordWhenSettled records a call that has succeeded inside a transaction.
func (c *Call) recordWhenSettled() {
	ctx, r, trail := &c.ctx, &c.record, c.recorder.trail

	// Asked as for a failed call, Writes tells only of statements that it has seen.
	var escaped atomic.Bool
	c.writes.WhenVisible(ctx, false, func(context.Context, bool) { escaped.Store(true) })
	if escaped.Load() && c.leftNothingPending() {
		trail.record(r)
		return
	}
	weft.AfterCommit(ctx, func(context.Context) { trail.record(r) })
	weft.AfterRollback(ctx, func(context.Context) {
		r.Status, r.Error, r.Result = StatusFailure, notCommitted, ""
		if escaped.Load() {
			r.Error = mayStand
		}
		trail.record(r)
	})
}

// leftNothingPending reports whether no open transaction holds any of the call's
// statements. It asks from outside the enclosing one, which would count as holding some.
func (c *Call) leftNothingPending() bool {
	var nothing atomic.Bool
	c.writes.WhenVisible(weft.Detach(&c.ctx), true, func(_ context.Context, whole bool) { nothing.Store(whole) })
	return nothing.Load()
}
