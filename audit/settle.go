package audit

const (
	notCommitted = "the enclosing transaction did not commit"
	mayStand     = notCommitted + ", but some of the call's work may stand"
)

// recordWhenSettled records a call that has succeeded inside a transaction.
func (c *Call) recordWhenSettled() {
	r := &c.record
	c.writes.WhenSettled(&c.ctx, func(stood, undone bool) {
		if undone {
			r.Status, r.Error, r.Result = StatusFailure, notCommitted, ""
		}
		if undone && stood {
			r.Error = mayStand
		}
		c.recorder.trail.record(r)
	})
}
