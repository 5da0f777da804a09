package job

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
)

const (
	// engineTimeout bounds a call of the engine.
	engineTimeout = 5 * time.Second
	// promptTimeout is how long a caller waits for the engine if a receipt has the change anyway.
	promptTimeout = time.Second
	// These follow a key in the names of two stamps: of its last cancellation, and of the last that is carried out.
	cancelledSuffix, doneSuffix = "c", "d"
)

// submit makes a change with the context's transaction, or now if there is none.
func (c *Client) submit(ctx context.Context, ch change) error {
	if !txn.Active(ctx) {
		return c.store(ctx, ch)
	}
	o := &owed{outbox: c.outbox, entry: receipt.Entry{Kind: entryKind}, data: ch.encode()}
	_, writes, _ := txn.Participate(ctx, nil, o) // its Enter does not fail
	writes.Then(true, func(ctx context.Context, fate txn.Fate, _ bool) {
		switch {
		case !o.inReceipt:
			c.storeAfter(ctx, ch, fate)
		// The caller may go on to change the same key, from any node, so it must not wait for a batch.
		case ch.Key != "" && fate == txn.Committed && c.apply(ctx, ch, promptTimeout) == nil:
			o.entry.Done()
		default:
			o.entry.Deliver(nil)
		}
	})
	return nil
}

// An owed change takes part in a transaction.
type owed struct {
	outbox    *receipt.Outbox
	entry     receipt.Entry
	data      []byte
	inReceipt bool
}

func (o *owed) Enter(ctx context.Context, tx *txn.Outcome) error {
	o.inReceipt = o.outbox.In(tx) != nil
	txn.NoteWrite(ctx, tx)
	return nil
}

func (*owed) Returned(any) {}

func (o *owed) Prepare(_ context.Context, tx *txn.Outcome, _ txn.Part) {
	o.entry.Write(o.outbox.In(tx), o.data)
}

// storeAfter follows a transaction that has no receipt. Its caller can no longer be told.
func (c *Client) storeAfter(ctx context.Context, ch change, fate txn.Fate) {
	var err error
	switch fate {
	case txn.Committed:
		err = c.store(ctx, ch)
	case txn.Unknown:
		err = errors.New("it is not known whether its transaction has committed")
	}
	if err != nil {
		p, args, _ := c.open(ch.Name, ch.Payload)
		c.report(ctx, &p, args, Run{ID: ch.ID, Name: ch.Name}, fmt.Errorf("it was not stored: %w", err))
	}
}

// store gives a change to the engine or, if that fails, to the database's receipts.
func (c *Client) store(ctx context.Context, ch change) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // or a caller who hangs up would leave it in doubt
	err := c.apply(ctx, ch, engineTimeout)
	unsent := isUnsent(err)
	if table := c.outbox.TableFor(ctx); err != nil && table != nil {
		if tableErr := table.Add(ctx, entryKind, ch.encode()); tableErr == nil {
			err = nil
		} else {
			err, unsent = errors.Join(err, tableErr), unsent && isUnsent(tableErr)
		}
	}
	switch {
	case err == nil:
		txn.NoteWrite(ctx, nil)
		return nil
	case unsent:
		return weft.Wrap(weft.Unavailable, "", fmt.Errorf("job %s was not stored: %w", ch.Name, err))
	default:
		txn.NoteWriteInDoubt(ctx)
		return weft.Wrap(weft.Unavailable, "", fmt.Errorf("job %s may or may not be stored: %w", ch.Name, err))
	}
}

// isUnsent reports whether an error proves that no server has got the request.
func isUnsent(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || errors.Is(err, errNotReady)
}

// apply gives the engine a change whose caller is waiting, so that no later change of its key can exist.
func (c *Client) apply(ctx context.Context, ch change, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := c.ready(ctx)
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
		return c.carryOut(ctx, ch.Key, ch.stamp())
	}
	if ch.Key != "" {
		if err := c.finishCancelling(ctx, ch.Key); err != nil {
			return err
		}
	}
	return c.engine.Put(ctx, []Message{ch.Message})
}

func (c *Client) carryOut(ctx context.Context, key string, cancelled int64) error {
	err := c.engine.Cancel(ctx, key)
	if err == nil {
		_, err = c.engine.Stamp(ctx, key+doneSuffix, cancelled)
	}
	return err
}

// finishCancelling ends a job whose cancellation has failed halfway, or a new job would pass for its duplicate.
func (c *Client) finishCancelling(ctx context.Context, key string) error {
	cancelled, err := c.engine.Stamp(ctx, key+cancelledSuffix, 0)
	if err != nil || cancelled == 0 {
		return err
	}
	done, err := c.engine.Stamp(ctx, key+doneSuffix, 0)
	if err != nil || done >= cancelled {
		return err
	}
	return c.carryOut(ctx, key, cancelled)
}

// deliver gives the engine the changes of receipts, which may be late, repeated and in any order.
func (c *Client) deliver(ctx context.Context, entries [][]byte) error {
	var plain []Message
	var keyed []change
	for _, entry := range entries {
		switch ch, err := decodeChange(entry); {
		case err != nil:
			return err
		case ch.Key == "":
			plain = append(plain, ch.Message)
		default:
			keyed = append(keyed, ch)
		}
	}
	err := c.ready(ctx)
	if err == nil && plain != nil {
		err = c.engine.Put(ctx, plain)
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
