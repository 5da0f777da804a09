package receipt

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"sync"
	"time"

	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/txn"
)

// A Key lets one call run, of all that have its Name, until Window after that call's
// commit. The others get its record. [Key.End] must follow a claim. It is safe for
// concurrent use.
type Key struct {
	Name   string
	Window time.Duration

	mu    sync.Mutex
	claim *row
	// While the claim's transaction is open, no other can write its row. One that commits
	// first has this entry, whose delivery stores the key if the claim is rolled back.
	carried Entry
	ended   bool
}

const keyKind = "key1"

// Claim takes the key in the transaction, with the record that duplicates would get. If a
// committed call has it, Claim returns that call's record. If a running one has, it returns
// [ErrClaimed]. It does nothing if an earlier transaction of this call has it.
func (k *Key) Claim(ctx context.Context, r *Receipt, record []byte) (*Record, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.claim != nil && k.claim.receipt != r && k.fate() != txn.RolledBack {
		return nil, nil
	}
	claim, found, err := r.claim(ctx, r.table.idOf(k.Name), record, k.Window, k.claim)
	if claim != nil {
		k.claim = claim
	}
	return found, err
}

// fate is that of the claim. One that was given up counts as rolled back.
func (k *Key) fate() txn.Fate {
	if k.claim == nil {
		return txn.RolledBack
	}
	fate := k.claim.receipt.state()
	if fate != txn.None && !k.claim.kept {
		return txn.RolledBack
	}
	return fate
}

// Fate says whether the key is stored. It is [txn.None] while the claim's transaction is open.
func (k *Key) Fate() txn.Fate {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.fate()
}

// ClaimedIn reports whether the receipt is that of the claim.
func (k *Key) ClaimedIn(r *Receipt) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.claim != nil && k.claim.receipt == r
}

// Write has the transaction commit the key. Call it from a Participant's Prepare. Without
// it, the transaction gives its claim up.
func (k *Key) Write(r *Receipt, record []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch c := k.claim; {
	case c == nil || r == nil:
	case c.receipt == r:
		c.table.mu.Lock()
		defer c.table.mu.Unlock()
		c.kept, c.keyHeld, c.record = true, !k.ended, record
		c.expires = max(c.table.after(k.Window), c.expires+1) // MySQL counts only rows that change
	case k.fate() != txn.Committed:
		k.carried.Kind = keyKind
		k.carried.Write(r, k.encode(record))
	}
}

// End gives the key its final record, and begins its window again. A nil record changes
// nothing. If End fails, the key stays as it was committed.
func (k *Key) End(ctx context.Context, record []byte) (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	c := k.claim
	if c == nil || k.ended {
		return nil
	}
	t, stored := c.table, k.fate() == txn.Committed
	expires := t.after(k.Window)
	if stored && record != nil && (!bytes.Equal(record, c.record) || expires-c.expires > max(k.Window/10, 100*time.Millisecond).Microseconds()) {
		err = t.amend(ctx, c, "record = ?, expires = ?", "", record, expires)
	}
	k.ended = true
	t.mu.Lock()
	if c.keyHeld = false; !c.kept {
		c.record = nil // which frees it for another call in its transaction
	}
	c.finishIfEnded()
	t.mu.Unlock()
	endCarried := func() { k.carried.close(!c.kept || c.receipt.state() != txn.Committed, nil) }
	if !c.receipt.whenSettled(endCarried) {
		endCarried()
	}
	return err
}

// An entry of keyKind has four fields: the table's name, the key's name, its record, and its
// window in nanoseconds.
func (k *Key) encode(record []byte) []byte {
	data := fields.Append(fields.Append(fields.Append(nil, k.claim.table.name), k.Name), record)
	return fields.Append(data, binary.BigEndian.AppendUint64(nil, uint64(k.Window)))
}

func (o *Outbox) storeKeys(ctx context.Context, entries [][]byte) error {
	for _, data := range entries {
		parts, _ := fields.Split(data)
		if len(parts) != 4 || len(parts[3]) != 8 {
			return fmt.Errorf("%w: the key is damaged", ErrRefused)
		}
		o.mu.Lock()
		t := o.tables[string(parts[0])]
		o.mu.Unlock()
		if t == nil {
			return fmt.Errorf("%w: this node has no datasource %q with receipts", ErrRefused, parts[0])
		}
		if err := t.storeKey(ctx, &Key{Name: string(parts[1]), Window: time.Duration(binary.BigEndian.Uint64(parts[3]))}, parts[2]); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) storeKey(ctx context.Context, k *Key, record []byte) error {
	if s := t.ready(ctx); s.err != nil {
		return s.err
	}
	r := &Receipt{table: t}
	err := t.transact(ctx, func(ctx context.Context, conn ownConn) error {
		r.conn = conn
		if _, err := k.Claim(ctx, r, record); err != nil {
			return err
		}
		k.Write(r, record)
		return r.Write(ctx)
	})
	r.Settle(err == nil)
	_ = k.End(ctx, nil) // which runs no statement
	return err
}
