package receipt

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"time"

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
	// While the claim's transaction is open, no other can write its row, and it may yet roll
	// back. So the call's other transactions claim this second key, as a duplicate's would.
	aside *Key
	ended bool
}

// Claim takes the key in the transaction, with the record that duplicates would get. If a
// committed call has it, Claim returns that call's record. If a running one has, it returns
// [ErrClaimed]. It does nothing if an earlier transaction of this call has it.
func (k *Key) Claim(ctx context.Context, r *Receipt, record []byte) (*Record, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch fate := k.fate(); {
	case fate == txn.Committed:
		return nil, nil
	case fate != txn.RolledBack && k.claim.receipt != r:
		if k.aside == nil {
			k.aside = &Key{Name: k.Name + "\x00aside", Window: k.Window}
		}
		return k.aside.Claim(ctx, r, record)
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
	case k.aside != nil:
		k.aside.Write(r, record)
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
	if k.aside == nil {
		return err
	}
	if stored {
		record = nil // the second key must not outlast the first
	}
	return errors.Join(err, k.aside.End(ctx, record))
}
