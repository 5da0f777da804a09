package audit

import (
	"context"

	"github.com/weft/weft/txn"
)

const (
	notCommitted = "the enclosing transaction did not commit"
	partial      = notCommitted + ", but some of the call's work was committed"
	unknown      = "it is unknown whether the enclosing transaction committed"
)

// recordWhenSettled records a call that has succeeded inside a transaction.
func (c *Call) recordWhenSettled() {
	r := &c.record
	c.writes.Then(true, func(_ context.Context, fate txn.Fate, last bool) {
		if !last {
			return
		}
		if fate != txn.Committed {
			r.Status, r.Result = StatusFailure, ""
			r.Error = map[txn.Fate]string{txn.RolledBack: notCommitted, txn.Partial: partial, txn.Unknown: unknown}[fate]
		}
		c.recorder.trail.record(r)
	})
}
