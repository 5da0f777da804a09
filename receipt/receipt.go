package receipt

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/token"
	"github.com/weft/weft/txn"
)

// rowBytes is the size past which a transaction's entries go on in another row.
const rowBytes = 256 << 10

// A Holder is the handle of a transaction that can have a receipt. See txn.Begin.
type Holder interface {
	// Receipt returns the one that the transaction shares with its savepoints, or nil.
	Receipt() *Receipt
}

// A Receipt is what one transaction owes. Its methods are for the data layer, which calls
// txn.Outcome.Prepare and [Receipt.Write] before the commit. After it comes [Receipt.Settle]
// or [Receipt.Resolve], and then the Outcome is settled.
type Receipt struct {
	table *Table
	conn  Conn

	mu     sync.Mutex
	claims map[id]*row
	items  []*item
	rows   []*row // that have been written

	// Guarded by Table.mu.
	fate    txn.Fate
	doubted time.Time // since when the database is being asked, or zero
	waiting []func()  // for its final fate
}

// Begin returns the receipt of a new transaction, or nil if the table keeps none. It runs
// no statement.
func (t *Table) Begin(conn Conn) *Receipt {
	if t == nil || t.setUp.Load().none {
		return nil
	}
	return &Receipt{table: t, conn: conn}
}

// newToken returns a unique id that begins with the time, which keeps an index's new rows
// together.
func newToken() id {
	t := token.New()
	binary.BigEndian.PutUint64(t[:], uint64(time.Now().UnixMilli())<<16|uint64(binary.BigEndian.Uint16(t[:])))
	return t
}

// Write stores the receipt's entries and keys in its transaction. If there are none, it runs
// no statement.
func (r *Receipt) Write(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.table
	var dropped []*row
	for _, claim := range r.claims {
		if claim.kept {
			r.rows = append(r.rows, claim)
		} else {
			dropped = append(dropped, claim)
		}
	}
	if len(r.items) > 0 {
		if err := t.unusable(); err != nil {
			return err
		}
		r.pack()
	}
	for _, row := range r.rows {
		if err := r.write(ctx, row); err != nil {
			return fmt.Errorf("write the receipt: %w", err)
		}
	}
	for _, claim := range dropped {
		if _, err := t.exec(ctx, r.conn, t.deleteByID()+" WHERE id = ? AND token = ?", claim.id, claim.token); err != nil {
			return fmt.Errorf("release a claimed key: %w", err)
		}
	}
	return nil
}

// pack spreads the items over rows. It begins with a key's row, if there is one.
func (r *Receipt) pack() {
	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	size := 0
	for _, it := range r.items {
		if len(r.rows) == 0 || size > 0 && size+len(it.data) > rowBytes {
			token := newToken()
			r.rows, size = append(r.rows, &row{table: r.table, receipt: r, id: token, token: token}), 0
		}
		it.row = r.rows[len(r.rows)-1]
		it.row.items, size = append(it.row.items, it), size+len(it.data)+len(it.kind)
	}
}

const insert = "INSERT INTO weft_receipt (id, token, app, due, expires, record, owed) VALUES (?, ?, ?, ?, ?, ?, ?)"

func (r *Receipt) write(ctx context.Context, row *row) error {
	t := r.table
	t.mu.Lock()
	// A claim's due is in an index, and seldom needs to move.
	if due := t.after(lease); due-row.due > (lease / 5).Microseconds() {
		row.due = due
	}
	owed, due, expires, record := encodeOwed(row.items), row.due, row.expires, row.record
	t.mu.Unlock()
	var n int64
	var err error
	switch {
	case row.id == row.token:
		n, err = t.exec(ctx, r.conn, insert, row.id, row.token, t.namespace, due, expires, record, owed)
	case t.Dialect() == dialect.Postgres: // where an UPDATE's search would make serializable transactions fail each other
		n, err = t.exec(ctx, r.conn, insert+" ON CONFLICT (id) DO UPDATE SET due = excluded.due, expires = excluded.expires, "+
			"record = excluded.record, owed = excluded.owed WHERE weft_receipt.token = excluded.token",
			row.id, row.token, t.namespace, due, expires, record, owed)
	default:
		n, err = t.exec(ctx, r.conn, "UPDATE "+t.byID()+" SET due = ?, expires = ?, record = ?, owed = ? WHERE id = ? AND token = ?",
			due, expires, record, owed, row.id, row.token)
	}
	if err == nil && n == 0 {
		err = errors.New("a rollback to a savepoint has undone the claim of a key; use propagation=nested in place of SAVEPOINT")
	}
	return err
}

// Settle says how the transaction has ended.
func (r *Receipt) Settle(committed bool) {
	if committed {
		r.settle(txn.Committed)
	} else {
		r.settle(txn.RolledBack)
	}
}

func (r *Receipt) settle(fate txn.Fate) {
	t := r.table
	if fate == txn.Committed && len(r.rows) > 0 {
		t.run()
	}
	t.mu.Lock()
	waiting := r.waiting
	r.fate, r.doubted, r.waiting, r.conn = fate, time.Time{}, nil, nil
	if fate == txn.Committed {
		for _, row := range r.rows {
			row.activate()
		}
	}
	t.mu.Unlock()
	for _, work := range waiting {
		work()
	}
}

func (r *Receipt) state() txn.Fate {
	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	return r.fate
}

// whenSettled reports false, and does nothing, if the receipt's fate is final already.
func (r *Receipt) whenSettled(work func()) bool {
	r.table.mu.Lock()
	defer r.table.mu.Unlock()
	open := r.fate == txn.None || !r.doubted.IsZero()
	if open {
		r.waiting = append(r.waiting, work)
	}
	return open
}
