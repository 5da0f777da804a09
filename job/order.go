package job

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/receipt"
)

// These follow a key in the names of two stamps: of its last cancellation, and of the last that is carried out.
const cancelledSuffix, doneSuffix = "c", "d"

// apply gives the engine a change whose caller is waiting, so that no later change of its key can exist.
func (c *Client) apply(ctx context.Context, ch change, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := c.ready(ctx)
	if err == nil && ch.Key != "" && !ch.cancels() {
		err = c.noteCancellations(ctx, c.outbox.TableFor(ctx), ch)
	}
	if err == nil && ch.Key != "" {
		_, err = c.stamp(ctx, ch)
	}
	if err != nil {
		return err
	}
	return c.send(ctx, ch)
}

// stamp notes a change, and returns the stamp of its key's latest. Cancellations have a number
// of their own too, since a later job hides them in the key's.
func (c *Client) stamp(ctx context.Context, ch change) (int64, error) {
	if ch.cancels() {
		if _, err := c.engine.Stamp(ctx, ch.Key+cancelledSuffix, ch.stamp()); err != nil {
			return 0, err
		}
	}
	return c.engine.Stamp(ctx, ch.Key, ch.stamp())
}

func (c *Client) send(ctx context.Context, ch change) error {
	if ch.cancels() {
		return c.cancelInEngine(ctx, ch.Key, ch.stamp())
	}
	if ch.Key != "" {
		if err := c.finishCancelling(ctx, ch.Key); err != nil {
			return err
		}
	}
	return c.engine.Put(ctx, []Message{ch.Message})
}

func (c *Client) cancelInEngine(ctx context.Context, key string, cancelled int64) error {
	err := c.engine.Cancel(ctx, key)
	if err == nil {
		_, err = c.engine.Stamp(ctx, key+doneSuffix, cancelled)
	}
	return err
}

// finishCancelling completes a cancellation that has failed halfway. Otherwise the engine
// would take a new job for a duplicate of the cancelled one.
func (c *Client) finishCancelling(ctx context.Context, key string) error {
	cancelled, err := c.engine.Stamp(ctx, key+cancelledSuffix, 0)
	if err != nil || cancelled == 0 {
		return err
	}
	done, err := c.engine.Stamp(ctx, key+doneSuffix, 0)
	if err != nil || done >= cancelled {
		return err
	}
	return c.cancelInEngine(ctx, key, cancelled)
}

// deliver gives the engine the changes of receipts, which may be late, repeated and in any order.
func (c *Client) deliver(ctx context.Context, entries [][]byte) error {
	var plain []Message
	var keyed []change
	unique := map[*receipt.Table][]change{}
	for _, entry := range entries {
		switch ch, err := decodeChange(entry); {
		case err != nil:
			return err
		case ch.Key == "":
			plain = append(plain, ch.Message)
		case ch.cancels():
			keyed = append(keyed, ch)
		default:
			table := c.tableOf(ctx, ch)
			keyed, unique[table] = append(keyed, ch), append(unique[table], ch)
		}
	}
	err := c.ready(ctx)
	if err == nil && plain != nil {
		err = c.engine.Put(ctx, plain)
	}
	for table, jobs := range unique {
		if err == nil {
			err = c.noteCancellations(ctx, table, jobs...)
		}
	}
	slices.SortStableFunc(keyed, func(a, b change) int { return a.at.Compare(b.at) })
	for i := 0; i < len(keyed) && err == nil; i++ {
		err = c.applyLate(ctx, keyed[i])
	}
	return err
}

// applyLate skips a change that a later one of its key has overtaken.
func (c *Client) applyLate(ctx context.Context, ch change) error {
	seen, err := c.engine.Stamp(ctx, ch.Key+cancelledSuffix, 0)
	if err != nil {
		return err
	}
	noted := seen >= ch.stamp()
	latest, err := c.stamp(ctx, ch)
	switch {
	case err != nil || latest <= ch.stamp():
	case !ch.cancels(): // only a cancellation overtakes a job
		latest, err = c.engine.Stamp(ctx, ch.Key+cancelledSuffix, 0)
	case !noted: // the later job has not seen it, and must not be ended by it
		_, err = c.engine.Stamp(ctx, ch.Key+doneSuffix, ch.stamp())
	}
	if err != nil || latest > ch.stamp() {
		return err
	}
	if err = c.send(ctx, ch); err != nil || ch.cancels() {
		return err
	}
	if latest, err = c.engine.Stamp(ctx, ch.Key, 0); err == nil && latest&1 == 1 { // it was cancelled meanwhile
		err = c.engine.Cancel(ctx, ch.Key)
	}
	return err
}

// noteCancellations stamps those of the jobs' keys that still wait in a table of receipts, which may be nil.
// The engine would otherwise take a new job for a duplicate of the one that has been cancelled.
func (c *Client) noteCancellations(ctx context.Context, table *receipt.Table, jobs ...change) error {
	if table == nil {
		return nil
	}
	part := fields.Append(nil, cancelMark)
	if len(jobs) == 1 {
		part = fields.Append(part, jobs[0].Key)
	}
	entries, err := table.Undelivered(ctx, entryKind, part)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotReady, err)
	}
	for _, entry := range entries {
		ch, err := decodeChange(entry)
		if err != nil || !ch.cancels() || !slices.ContainsFunc(jobs, func(job change) bool { return job.Key == ch.Key && job.stamp() > ch.stamp() }) {
			continue
		}
		if _, err := c.engine.Stamp(ctx, ch.Key+cancelledSuffix, ch.stamp()); err != nil {
			return err
		}
	}
	return nil
}

// tableOf returns the receipts of the database that a job's caller was routed to, or nil.
func (c *Client) tableOf(ctx context.Context, job change) *receipt.Table {
	p, err := decodePayload(job.Payload)
	if err == nil {
		ctx, err = c.app.Restore(ctx, weft.Envelope(p.Call))
	}
	if err != nil { // its runs will report that
		return nil
	}
	return c.outbox.TableFor(ctx)
}
