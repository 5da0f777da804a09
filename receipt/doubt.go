package receipt

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/txn"
)

const (
	// resolveWait is how long a caller waits to learn whether its commit took effect.
	resolveWait = 10 * time.Second
	// keepDelivered is how long a row stays after another node has delivered it. Until then, its
	// absence proves that its transaction did not commit.
	keepDelivered = 5 * time.Minute
	maxDoubts     = 10_000
)

var errProbeDone = errors.New("the probe is rolled back")

// Resolve is [Receipt.Settle] for a commit that got no answer. It asks the database, for up
// to ten seconds. If it returns [txn.Unknown], the table goes on asking in the background.
func (r *Receipt) Resolve(ctx context.Context) txn.Fate {
	t, began := r.table, time.Now()
	if len(r.rows) == 0 {
		r.settle(txn.Unknown)
		return txn.Unknown
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), resolveWait)
	defer cancel()
	for pause := (retry.Backoff{First: 10 * time.Millisecond, Max: 250 * time.Millisecond}); ; {
		if fate, err := r.ask(ctx, began); err == nil {
			r.settle(fate)
			return fate
		}
		if !pause.Sleep(ctx) {
			break
		}
	}
	t.run()
	t.mu.Lock()
	listed := len(t.doubts) < maxDoubts && !t.outbox.draining.Load()
	if listed {
		r.fate, r.doubted, t.doubts = txn.Unknown, began, append(t.doubts, r)
	}
	t.mu.Unlock()
	if !listed {
		r.settle(txn.Unknown)
	}
	return txn.Unknown
}

// ask finds out whether the receipt's transaction has committed. It first inserts the
// receipt's id, which waits for a commit that is still on its way, and it rolls that insert
// back.
func (r *Receipt) ask(ctx context.Context, since time.Time) (fate txn.Fate, _ error) {
	t, own := r.table, r.rows[0]
	err := t.transact(ctx, func(ctx context.Context, conn ownConn) error {
		_, err := t.exec(ctx, conn, insert+sqlrun.OrSkip(t.Dialect(), "id"), own.id, newToken(), t.namespace, int64(0), int64(0), []byte(nil), []byte(nil))
		if err != nil {
			return err
		}
		switch err := t.scan(ctx, conn, "SELECT 1 FROM "+t.byID()+" WHERE id ? AND token = ?", []any{ids{own.id, own.token}, own.token}, new(int)); {
		case err == nil:
			fate = txn.Committed
		case !errors.Is(err, sql.ErrNoRows):
			return err
		case time.Since(since) < keepDelivered-maxCommitWait:
			fate = txn.RolledBack
		default:
			fate = txn.Unknown
		}
		return errProbeDone
	})
	if errors.Is(err, errProbeDone) {
		return fate, nil
	}
	return txn.Unknown, err
}

// maxCommitWait is longer than a data layer waits for a commit's answer.
const maxCommitWait = time.Minute

// resolveDoubts asks about each commit in doubt. It stops at the first that gets no answer,
// and moves that one to the end.
func (t *Table) resolveDoubts(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sweepEvery)
	defer cancel()
	for r := t.nextDoubt(); r != nil; r = t.nextDoubt() {
		fate, err := r.ask(ctx, r.doubted)
		if err != nil {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.doubts = append(t.doubts, r)
			return
		}
		r.settle(fate)
	}
}

func (t *Table) nextDoubt() (r *Receipt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.doubts) > 0 {
		r = t.doubts[0]
		t.doubts = slices.Delete(t.doubts, 0, 1)
	}
	return r
}

// endDoubts asks once more, and leaves the rest unknown.
func (t *Table) endDoubts(ctx context.Context) {
	t.mu.Lock()
	none := t.doubts == nil
	t.mu.Unlock()
	if !none && lock(ctx, t.passing) == nil {
		defer func() { <-t.passing }()
		t.resolveDoubts(ctx)
	}
	for r := t.nextDoubt(); r != nil; r = t.nextDoubt() {
		r.settle(txn.Unknown)
	}
}
