package audit

import (
	"context"

	"github.com/weft/weft/txn"
)

const (
	notCommitted     = "the enclosing transaction did not commit"
	someCommitted    = "some of the call's work was committed"
	unknown          = "it is unknown whether the enclosing transaction committed"
	fallbackAnswered = "a fallback has answered, after this error: "
	replayed         = "this was submitted already, and got the first result"
)

// settle records a call that has ended, once the fate of its writes allows.
func (c *Call) settle(ctx context.Context, succeeded bool) {
	t, r := c.recorder.trail, &c.record
	if c.writes == nil {
		t.record(ctx, r)
		t.leave()
		return
	}
	if succeeded && c.writes.Replayed() { // one change has one success
		succeeded = false
		c.fail(replayed)
	}
	if cause := c.writes.Fallback(); succeeded && cause != nil {
		c.mu.Lock()
		text := c.redactor.Error(cause, MaxDataBytes-len(fallbackAnswered))
		c.mu.Unlock()
		succeeded = false
		c.fail(fallbackAnswered + text)
	}
	// Without //weft:tx, a failure leaves its writes in a transaction that may still commit.
	if _, open := c.writes.Reported(); succeeded || open && !c.recorder.transactional() {
		c.writes.Then(succeeded, func(_ context.Context, fate txn.Fate, last bool) {
			if last {
				c.store(ctx, fate, succeeded)
			}
		})
		return
	}
	c.writes.Then(false, func(context.Context, txn.Fate, bool) {})
	c.store(ctx, txn.None, false)
}

func (c *Call) fail(cause string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.record.Status, c.record.Result, c.record.Error = StatusFailure, "", cause
}

// store leaves the record to a receipt that has it, or else to the journal.
func (c *Call) store(ctx context.Context, fate txn.Fate, succeeded bool) {
	t, r := c.recorder.trail, &c.record
	defer t.leave()
	switch {
	case succeeded && fate != txn.Committed:
		c.fail(map[txn.Fate]string{txn.RolledBack: notCommitted, txn.Partial: notCommitted + ", but " + someCommitted, txn.Unknown: unknown}[fate])
	case !succeeded && c.writes.Lasting():
		c.fail(r.Error + "; " + someCommitted + ", or may have been")
	}
	switch c.entry.Fate() {
	case txn.None:
		c.entry.Done()
		t.record(ctx, r)
	case txn.Committed:
		c.deliver(ctx)
	default:
		c.entry.Deliver(nil) // the receipt has the success, in case the commit has happened
		c.entry.WhenSettled(func(fate txn.Fate) {
			if fate == txn.Unknown { // the success may yet be delivered, under the first id
				r.ID = NewID(r.Time)
			} else if succeeded {
				c.fail(notCommitted)
			}
			if fate != txn.Committed {
				t.append(r)
			}
		})
	}
}

// deliver hands the receipt over for delivery. It first amends the receipt, if the call has ended
// differently from what that says.
func (c *Call) deliver(ctx context.Context) {
	c.mu.Lock()
	data, written := encodeRecord(&c.record), *c.written
	written.Duration = c.record.Duration
	stale := written != c.record
	c.mu.Unlock()
	if stale && c.entry.Amend(ctx, data) != nil {
		if c.record.Status != StatusSuccess { // another node may have stored the success, under the first id
			c.record.ID, data = NewID(c.record.Time), nil
		}
		c.recorder.trail.append(&c.record)
	}
	c.entry.Deliver(data)
}
