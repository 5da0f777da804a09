package job

import (
	"context"
	"errors"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
)

const (
	// onceStage is just inside the method's transaction.
	onceStage = weft.StageTx + 1
	// claimWindow is how long a committed run keeps its job from running again. The engine may
	// not have heard of it, and all nodes may be down meanwhile.
	claimWindow = 7 * 24 * time.Hour
)

var (
	errCommitted = errors.New("an earlier attempt has committed")
	errElsewhere = errors.New("another attempt is running, or its lock is busy")
)

// once claims the job's id in the method's transaction, so that the database lets one attempt commit.
func (s *split) once(body weft.UntypedFunc) weft.UntypedFunc {
	if !s.method.Transactional {
		return body
	}
	return func(ctx context.Context, args, result any) error {
		c := &claim{outbox: s.client.outbox, key: receipt.Key{Name: "job1:" + RunFrom(ctx).ID, Window: claimWindow}}
		_, writes, err := txn.Participate(ctx, nil, c)
		defer writes.Then(true, func(ctx context.Context, _ txn.Fate, _ bool) {
			_ = c.key.End(ctx, nil) // without a record it runs no statement
		})
		if err != nil {
			return err
		}
		return body(ctx, args, result)
	}
}

// A claim takes part in one transaction, which commits only if the body has succeeded.
type claim struct {
	outbox *receipt.Outbox
	key    receipt.Key
}

func committedRecord() []byte { return []byte{formatVersion} }

func (c *claim) Enter(ctx context.Context, tx *txn.Outcome) error {
	r := c.outbox.In(tx)
	if r == nil {
		return nil
	}
	switch found, err := c.key.Claim(ctx, r, committedRecord()); {
	case errors.Is(err, receipt.ErrClaimed):
		return errElsewhere
	case found != nil:
		return errCommitted
	default:
		return err
	}
}

func (*claim) Returned(any) {}

func (c *claim) Prepare(_ context.Context, tx *txn.Outcome, _ txn.Part) {
	c.key.Write(c.outbox.In(tx), committedRecord(), false)
}
