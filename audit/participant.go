package audit

import (
	"context"
	"time"

	"github.com/weft/weft/txn"
)

// A participant is a Call as its transactions see it.
type participant Call

// Enter refuses the call if it was admitted during an outage because a receipt would hold its record,
// and the transaction turns out to have no receipt.
func (p *participant) Enter(_ context.Context, tx *txn.Outcome) error {
	if t := p.recorder.trail; p.needsReceipt.Swap(false) && t.outage.Load() != nil && t.outbox.In(tx) == nil {
		return t.check()
	}
	return nil
}

func (p *participant) Returned(result any) {
	c := (*Call)(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setResult(resultOf(result))
}

// Prepare writes a success. If the call has not ended, that may lack its result.
func (p *participant) Prepare(ctx context.Context, tx *txn.Outcome, part txn.Part) {
	c := (*Call)(p)
	if !part.Wrote && !part.Returned || !tx.Changed() { // without a change, the journal will do
		return
	}
	r := c.recorder.trail.outbox.In(tx)
	if r == nil {
		return
	}
	caller := context.Context(&c.ctx)
	if c.beforeCommit != nil && !c.ended.Load() {
		caller = c.beforeCommit()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.final {
		c.learnPathValues(ctx)
		if c.describe(caller); c.record.Duration == 0 { // only once, so that later transactions have nothing new to write
			c.record.Duration = time.Since(c.record.Time)
		}
	}
	if c.record.Status == StatusSuccess {
		c.written = new(c.record)
		c.entry.Write(r, encodeRecord(&c.record))
	}
}
