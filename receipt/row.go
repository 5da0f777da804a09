package receipt

import (
	"errors"
	"time"
)

// A row is one of the table, from its writing or taking until it is marked. Its methods
// expect Table.mu to be held, unless they take it.
type row struct {
	table     *Table
	receipt   *Receipt // nil if it was taken by a sweep
	id, token id
	due       int64
	attempts  int64
	items     []*item

	// Of a key.
	record  []byte
	expires int64
	kept    bool // it is to be committed
	keyHeld bool // its call is still running

	live    bool // it is committed
	left    int  // items that have not ended
	queued  int  // those of them that their calls no longer hold
	changed bool // what it owes is not what the table says
	err     error
}

// An item is an entry in a row.
type item struct {
	receipt *Receipt
	row     *row // nil until the receipt is written
	kind    string
	data    []byte
	ready   bool // its call has released it
	ended   bool
	err     error
}

// activate begins the delivery of a row that is committed.
func (r *row) activate() {
	t := r.table
	r.live, t.active[r.token] = true, r
	r.left = 1 // or the first item to end would finish the row
	for _, it := range r.items {
		if it.ended {
			r.changed = true
		} else if r.left++; it.ready {
			it.enqueue()
		}
	}
	r.left--
	r.finishIfEnded()
}

func (r *row) finishIfEnded() {
	if t := r.table; r.live && r.left == 0 && !r.keyHeld {
		r.live, t.finished = false, append(t.finished, r)
		t.nudge()
	}
}

// held reports whether a call on this node has yet to say what the row finally owes.
func (r *row) held() bool { return r.live && (r.keyHeld || r.left > r.queued) }

// release has the item delivered once its row is committed. data replaces its own, unless that is nil.
func (it *item) release(data []byte) {
	if it.ready || it.ended {
		return
	}
	if it.ready = true; data != nil {
		it.data = data
	}
	if it.row != nil && it.row.live {
		it.enqueue()
	}
}

func (it *item) enqueue() {
	t := it.row.table
	if err := t.outbox.enqueue(it); err != nil {
		it.end(err)
		return
	}
	it.row.queued++
	t.queued++
}

// delivered ends an item that was queued. It takes the lock.
func (it *item) delivered(err error) {
	t := it.row.table
	t.mu.Lock()
	defer t.mu.Unlock()
	it.row.queued--
	t.queued--
	if it.end(err); err == nil {
		t.outbox.delivered.Add(1)
	}
}

func (it *item) end(err error) {
	it.ended, it.err = true, err
	r := it.row
	if r == nil || !r.live {
		return
	}
	if r.left--; err == nil {
		r.changed = true
	} else if r.err == nil || errors.Is(r.err, ErrRefused) { // an outage is tried again sooner
		r.err = err
	}
	r.finishIfEnded()
}

// failing reports whether this node has lately been unable to deliver.
func (t *Table) failing() bool { return time.Since(t.failedAt) < lease }
