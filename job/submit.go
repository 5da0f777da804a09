package job

import (
	"context"
	"errors"
	"fmt"
	"net"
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
