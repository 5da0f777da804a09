package datasource

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
)

// Receipt implements [receipt.Holder].
func (s *session) Receipt() *receipt.Receipt {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.receipt == nil && !s.options.ReadOnly && !s.closed.Load() {
		s.receipt = s.pool.table.Begin(receiptConn{s})
	}
	return s.receipt
}

// usedReceipt returns nil if nothing has asked for one.
func (s *session) usedReceipt() *receipt.Receipt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.receipt
}

// writeReceipt is the transaction's last work.
func (t *transaction) writeReceipt(ctx context.Context) (err error) {
	if t.pool.table == nil || t.aborted.Load() != nil {
		return nil
	}
	weft.Protect(func() error { t.outcome.Prepare(ctx); return nil }, func(e error) { err = e })
	r := t.usedReceipt()
	if r == nil || err != nil {
		return err
	}
	t.closeRows()
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, endTimeout)
		defer cancel()
	}
	if err := r.Write(ctx); err != nil {
		return fmt.Errorf("datasource %q: %w", t.source.name, err)
	}
	return nil
}

// settle tells the receipt how the transaction has ended, and then the work that waits.
// It returns the fate, which the receipt may know better.
func (t *transaction) settle(ctx context.Context, fate txn.Fate) txn.Fate {
	if r := t.usedReceipt(); r != nil && fate == txn.Unknown {
		fate = r.Resolve(ctx)
	} else if r != nil {
		r.Settle(fate == txn.Committed)
	}
	t.settleUndone(ctx)
	switch ends := t.pool.ends; fate {
	case txn.Committed:
		ends.committed.Add(1)
		t.report(ctx, t.outcome.Settle(true))
	case txn.RolledBack:
		ends.rolledBack.Add(1)
		t.report(ctx, t.outcome.Settle(false))
	default:
		ends.inDoubt.Add(1)
		t.report(ctx, t.outcome.SettleInDoubt())
	}
	return fate
}

// A receiptConn runs a receipt's statements.
type receiptConn struct{ *session }

func (c receiptConn) Exec(ctx context.Context, statement string, args ...any) (n int64, _ error) {
	err := c.own(ctx, func() (err error) {
		if c.native != nil {
			n, err = c.native.Exec(ctx, statement, args...)
			return err
		}
		result, err := c.tx.ExecContext(ctx, statement, args...)
		if err == nil {
			n, _ = result.RowsAffected() // some drivers have none for a savepoint
		}
		return err
	})
	return n, err
}

func (c receiptConn) Scan(ctx context.Context, query string, args []any, into ...any) error {
	return c.own(ctx, func() error {
		if c.native != nil {
			return c.native.Scan(ctx, query, args, into...)
		}
		return c.tx.QueryRowContext(ctx, query, args...).Scan(into...)
	})
}

// own runs one of weft's statements.
func (s *session) own(ctx context.Context, run func() error) error {
	s.turn.Lock()
	defer s.turn.Unlock()
	if err := s.usable(); err != nil {
		return err
	}
	if err := s.endCopy(); err != nil {
		s.observe(ctx, err)
	}
	err := run()
	if !errors.Is(err, sql.ErrNoRows) {
		s.observe(ctx, err)
	}
	return markDown(ctx, err)
}

func (db *DB) tableFor(ctx context.Context) *receipt.Table {
	to, err := db.destination(ctx)
	if err != nil {
		return nil
	}
	return to.source.primaryPool().table
}

func (s *source) closeTable(ctx context.Context) error {
	if table := s.primaryPool().table; table != nil && !s.isReplica() {
		return table.Close(ctx)
	}
	return nil
}
