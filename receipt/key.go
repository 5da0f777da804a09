package receipt

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/txn"
)

// A Key lets one call run, of all that have its Name, until Window after that call's
// commit. The others get its record. It is claimed in each database that the call writes
// to. [Key.End] must follow a claim. It is safe for concurrent use.
type Key struct {
	Name   string
	Window time.Duration

	mu     sync.Mutex
	claims []*row
	ended  bool
}

// Claim takes the key in the transaction, with the record that duplicates would get. If a
// committed call has it, Claim returns that call's record. If a running one has, it returns
// [ErrClaimed]. It does nothing if this call has committed it to that database.
func (k *Key) Claim(ctx context.Context, r *Receipt, record []byte) (*Record, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	// While a claim's transaction is open, no other can write its row, and it may yet roll
	// back. So a transaction that overlaps it claims a second key, as a duplicate's would.
	overlapping := 0
	for _, c := range k.claims {
		if c.receipt == r {
			break
		}
		if fate := c.fate(); c.table == r.table && fate == txn.Committed {
			return nil, nil
		} else if c.table == r.table && fate != txn.RolledBack {
			overlapping++
		}
	}
	key := r.table.idOf(k.Name + strings.Repeat("\x00beside", overlapping))
	claim, found, err := r.claim(ctx, key, record, k.Window, k.claimIn(r))
	if claim != nil {
		k.claims = append(slices.DeleteFunc(k.claims, func(c *row) bool {
			return c.table == r.table && c.id == key && (c.receipt == r || c.fate() == txn.RolledBack)
		}), claim)
	}
	return found, err
}

func (k *Key) claimIn(r *Receipt) *row {
	for _, c := range k.claims {
		if c.receipt == r {
			return c
		}
	}
	return nil
}

// fate is that of a claim. One that was given up counts as rolled back. It takes the lock.
func (r *row) fate() txn.Fate {
	fate := r.receipt.state()
	if fate != txn.None && !r.kept {
		return txn.RolledBack
	}
	return fate
}

// Fate says whether the first claim is stored. It is [txn.None] while its transaction is open.
func (k *Key) Fate() txn.Fate {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.claims) == 0 {
		return txn.RolledBack
	}
	return k.claims[0].fate()
}

// Write has the transaction commit the key. Call it from a Participant's Prepare. Without
// it, the transaction gives its claim up. If the call goes on after the commit, the key
// lasts while it does, however short the window.
func (k *Key) Write(r *Receipt, record []byte, stillRunning bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	c, window := k.claimIn(r), k.Window
	if c == nil {
		return
	}
	if stillRunning {
		window = max(window, lease)
	}
	c.table.mu.Lock()
	defer c.table.mu.Unlock()
	c.kept, c.keyHeld, c.record = true, !k.ended, record
	c.expires = max(c.table.after(window), c.expires+1) // MySQL counts only rows that change
}

// End gives the key its final record, and begins its window again. A nil record changes
// nothing. If End fails, the key stays as it was committed.
func (k *Key) End(ctx context.Context, record []byte) (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.ended {
		return nil
	}
	k.ended = true
	for _, c := range k.claims {
		t, stored := c.table, c.fate() == txn.Committed
		expires := t.after(k.Window)
		t.mu.Lock()
		drift := time.Duration(expires-c.expires).Abs() * time.Microsecond
		t.mu.Unlock()
		if stored && record != nil && (!bytes.Equal(record, c.record) || drift > max(k.Window/10, 100*time.Millisecond)) {
			err = errors.Join(err, t.amend(ctx, c, "record = ?, expires = ?", "", record, expires))
		}
		t.mu.Lock()
		if c.keyHeld = false; !c.kept {
			c.record = nil // which frees it for another call in its transaction
		}
		c.finishIfEnded()
		t.mu.Unlock()
	}
	return err
}
