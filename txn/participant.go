package txn

import (
	"context"
	"slices"
)

// A Participant takes part in the transactions of a watched call, so that it can write
// in them. Package receipt is built on it. Its methods may be called concurrently.
type Participant interface {
	// Enter is called before the call's first work in a transaction. An error refuses that work.
	Enter(context.Context, *Outcome) error
	// Returned is called when the method's body has succeeded under its own //weft:tx,
	// which has yet to commit. result points to what the body has returned.
	Returned(result any)
	// Prepare is called just before a transaction that was entered commits. The call may have ended.
	Prepare(ctx context.Context, tx *Outcome, part Part)
}

// A Part is what a call has done in a transaction.
type Part struct {
	Wrote    bool
	Returned bool // it is the method's own, and the body has succeeded
}

// Participate is [Watch] for a [Participant]. The method is nil outside an aspect. Unless
// that has a transaction of its own, the call enters the context's now. After an error
// the Writes must still be ended.
func Participate(ctx context.Context, m *Method, p Participant) (_ context.Context, _ *Writes, err error) {
	inner, w := Watch(ctx)
	w.method, w.participant = m, p
	if o := outcomeOf(ctx); o != nil && (m == nil || !m.Transactional) {
		err = w.enter(ctx, o)
	}
	return inner, w, err
}

// Enter has the participants of ctx enter a transaction or, if that is nil, the context's.
// Package tx calls it before a body, and a data layer before each statement.
func Enter(ctx context.Context, tx *Outcome) error {
	if tx == nil {
		tx = outcomeOf(ctx)
	}
	return writesOf(ctx).enterAll(ctx, tx)
}

func (w *Writes) enterAll(ctx context.Context, tx *Outcome) error {
	if w == nil || tx == nil {
		return nil
	}
	if err := w.outer.enterAll(ctx, tx); err != nil || w.participant == nil {
		return err
	}
	return w.enter(ctx, tx)
}

func (w *Writes) enter(ctx context.Context, tx *Outcome) error {
	tx, fate := tx.status()
	if fate != None || !w.admit(tx) {
		return nil
	}
	if err := w.participant.Enter(ctx, tx); err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.entered = slices.DeleteFunc(w.entered, func(o *Outcome) bool { return o == tx })
		return err
	}
	tx = tx.lockDecider()
	defer tx.mu.Unlock()
	tx.participants = append(tx.participants, w)
	return nil
}

// admit reports whether the call is running, and is new to the transaction.
func (w *Writes) admit(tx *Outcome) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	known := w.closed
	w.entered = slices.DeleteFunc(w.entered, func(o *Outcome) bool {
		decider, fate := o.progress()
		for in := tx; in != nil; in = in.savepointOf {
			known = known || in == decider
		}
		return fate != None
	})
	if !known {
		w.entered = append(w.entered, tx)
	}
	return !known
}

// Prepare tells the transaction's participants that it is about to commit. A data layer
// that has receipts calls it.
func (o *Outcome) Prepare(ctx context.Context) {
	o.mu.Lock()
	participants := o.participants
	o.participants = nil
	o.mu.Unlock()
	for _, w := range participants {
		w.mu.Lock()
		part := Part{Wrote: w.holds(o)}
		if w.returnedIn != nil {
			decider, _ := w.returnedIn.status()
			part.Returned = decider == o
		}
		w.mu.Unlock()
		w.participant.Prepare(ctx, o, part)
	}
}
