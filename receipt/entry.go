package receipt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/txn"
)

// amendTimeout is short, as a caller waits, who may hold the pool's last connection.
const amendTimeout = 2 * time.Second

// An Entry is one thing that a call owes once any of its transactions has committed. The
// call holds it until [Entry.Deliver] or [Entry.Done], one of which must follow. Only if its
// node dies first is it delivered as it was written. It is safe for concurrent use.
type Entry struct {
	Kind string

	mu     sync.Mutex
	copies []*item // one for each transaction
	closed bool
}

// Write puts the entry in a receipt, unless that is nil or the same data is committed
// already. Call it from a Participant's Prepare.
func (e *Entry) Write(r *Receipt, data []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.copies = slices.DeleteFunc(e.copies, func(it *item) bool { return it.receipt.state() == txn.RolledBack })
	if stored := e.find(txn.Committed); r == nil || e.closed || stored != nil && bytes.Equal(stored.data, data) {
		return
	}
	it := &item{receipt: r, kind: e.Kind, data: data}
	e.copies = append(e.copies, it)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.items = append(r.items, it)
}

// find returns the latest copy whose transaction has the given fate, or nil.
func (e *Entry) find(fate txn.Fate) *item {
	for _, it := range slices.Backward(e.copies) {
		if it.receipt.state() == fate {
			return it
		}
	}
	return nil
}

// Fate returns [txn.Committed] if the entry is stored, [txn.Unknown] if it may be, and else
// [txn.None].
func (e *Entry) Fate() txn.Fate {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, fate := range [...]txn.Fate{txn.Committed, txn.Unknown} {
		if e.find(fate) != nil {
			return fate
		}
	}
	return txn.None
}

// WhenSettled calls work with the entry's Fate once the database has answered whether a
// commit in doubt took effect, or will not be asked any more. That may be now.
func (e *Entry) WhenSettled(work func(txn.Fate)) {
	e.mu.Lock()
	it := e.find(txn.Unknown)
	e.mu.Unlock()
	report := func() { work(e.Fate()) }
	if it == nil || !it.receipt.whenSettled(report) {
		report()
	}
}

// Amend replaces the data of an entry that is stored, for the case that this node dies.
// After an error, the old data may be delivered.
func (e *Entry) Amend(ctx context.Context, data []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	it := e.find(txn.Committed)
	if it == nil || e.closed {
		return nil
	}
	t, r := it.row.table, it.row
	t.mu.Lock()
	it.data = data
	owed := encodeOwed(r.items)
	t.mu.Unlock()
	return t.amend(ctx, r, "owed = ?", " AND state = 0", owed)
}

func (t *Table) amend(ctx context.Context, r *row, set, condition string, args ...any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), amendTimeout)
	defer cancel()
	n, err := t.exec(ctx, t.conn(), "UPDATE "+t.byID()+" SET "+set+" WHERE id = ? AND token = ?"+condition, append(args, r.id, r.token)...)
	if err == nil && n == 0 {
		err = errors.New("another node has delivered it meanwhile")
	}
	if err != nil {
		return fmt.Errorf("datasource %q: amend a receipt: %w", t.name, err)
	}
	return nil
}

// Deliver has the entry delivered if it is stored, or turns out to be. data replaces what
// was written, unless it is nil.
func (e *Entry) Deliver(data []byte) { e.close(true, data) }

// Done says that the call has delivered the entry by itself, or does not owe it.
func (e *Entry) Done() { e.close(false, nil) }

func (e *Entry) close(deliver bool, data []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return
	}
	e.closed = true
	stored := e.find(txn.Committed)
	for _, it := range e.copies {
		t := it.receipt.table
		t.mu.Lock()
		if deliver && (stored == nil || it == stored) {
			it.release(data)
		} else {
			it.end(nil)
		}
		t.mu.Unlock()
	}
}
