package receipt

import (
	"bytes"
	"context"
	"fmt"

	"github.com/weft/weft/txn"
)

// Add has the context's transaction owe an entry. It reports false, and does nothing, if
// there is no open transaction that has receipts.
func (o *Outbox) Add(ctx context.Context, kind string, data []byte) bool {
	a := &added{outbox: o, entry: Entry{Kind: kind}, data: bytes.Clone(data)}
	_, writes, _ := txn.Participate(ctx, nil, a) // its Enter does not fail
	writes.Then(true, func(context.Context, txn.Fate, bool) { a.entry.Deliver(nil) })
	return a.accepted
}

type added struct {
	outbox   *Outbox
	entry    Entry
	data     []byte
	accepted bool
}

func (a *added) Enter(ctx context.Context, tx *txn.Outcome) error {
	if a.accepted = a.outbox.In(tx) != nil; a.accepted {
		txn.NoteWrite(ctx, tx)
	}
	return nil
}

func (*added) Returned(any) {}

func (a *added) Prepare(_ context.Context, tx *txn.Outcome, _ txn.Part) {
	a.entry.Write(a.outbox.In(tx), a.data)
}

// Add stores an entry in a receipt of its own, outside any transaction, and has it delivered.
func (t *Table) Add(ctx context.Context, kind string, data []byte) error {
	ctx, cancel := context.WithTimeout(ctx, amendTimeout)
	defer cancel()
	t.ready(ctx)
	r, e := t.Begin(t.conn()), Entry{Kind: kind}
	if r == nil {
		return fmt.Errorf("datasource %q is in memory, and keeps no receipts", t.name)
	}
	e.Write(r, data)
	err := r.Write(ctx)
	r.Settle(err == nil)
	e.Deliver(nil)
	return err
}
