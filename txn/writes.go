package txn

import (
	"context"
	"slices"
	"sync"
)

// Writes follows where one call's writes go.
//
// Usually they share the fate of the enclosing transaction. But a call may also
// commit a transaction of its own, or write to another database. Those writes stay
// when the call or the enclosing transaction fails.
type Writes struct {
	call  context.Context
	outer *Writes

	mu         sync.Mutex
	fate       Fate       // of those that are decided
	rolledBack bool       // some were undone while the call ran
	open       []*Outcome // the transactions that hold the rest
	closed     bool       // the call has ended
}

type writesKey struct{}

func writesOf(ctx context.Context) *Writes {
	w, _ := ctx.Value(writesKey{}).(*Writes)
	return w
}

// Watch returns the context in which to make a call whose writes are to be followed.
func Watch(ctx context.Context) (context.Context, *Writes) {
	w := &Writes{call: ctx, outer: writesOf(ctx)}
	return context.WithValue(ctx, writesKey{}, w), w
}

// NoteWrite reports an operation that may write, in the given transaction or, if
// that is nil, in none. A data layer calls it before the operation.
func NoteWrite(ctx context.Context, in *Outcome) {
	for w := writesOf(ctx); w != nil; w = w.outer {
		w.note(in)
	}
}

// AddEnclosing counts the enclosing transaction among those that hold writes, or
// counts a committed write if there is none. It is for an aspect that must be
// right even if the call also wrote through a layer that reports nothing.
func (w *Writes) AddEnclosing() { w.note(outcomeOf(w.call)) }

func (w *Writes) note(in *Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.closed:
	case in == nil:
		w.fate = w.fate.and(Committed)
	case !slices.Contains(w.open, in):
		w.pruneLocked()
		w.open = append(w.open, in)
	}
}

// pruneLocked leaves only the transactions that are open, each once.
func (w *Writes) pruneLocked() {
	open := w.open[:0]
	for _, o := range w.open {
		switch decider, fate := o.status(); {
		case fate == RolledBack:
			w.rolledBack = true
		case fate != None:
			w.fate = w.fate.and(fate)
		case !slices.Contains(open, decider):
			open = append(open, decider)
		}
	}
	w.open = open
}

// Then is called once, when the watched call has ended. If the call succeeded and
// reported no lasting write, it is taken to have written in the enclosing transaction.
// A transaction that the call itself rolled back does not make the fate [Partial].
//
// Then calls work with the fate so far: now if any writes are decided already, and
// again each time that a transaction which holds some ends. last is true for the
// final call, which always happens. The context has the call's values, is outside
// its transactions, and is never cancelled.
func (w *Writes) Then(succeeded bool, work func(ctx context.Context, fate Fate, last bool)) {
	w.follow(1, succeeded, work)
}

// First is [Writes.Then] for an eviction. At a transaction's end it runs before all other
// work, which may read what it evicts.
func (w *Writes) First(succeeded bool, work func(ctx context.Context, fate Fate, last bool)) {
	w.follow(0, succeeded, work)
}

func (w *Writes) follow(turn int, succeeded bool, work func(context.Context, Fate, bool)) {
	w.mu.Lock()
	w.pruneLocked()
	if succeeded && w.fate == None && len(w.open) == 0 {
		if enclosing := outcomeOf(w.call); enclosing != nil {
			w.open = append(w.open, enclosing)
		} else {
			w.fate = Committed
		}
	}
	if w.rolledBack && w.fate == None && len(w.open) == 0 {
		w.fate = RolledBack
	}
	w.closed = true
	fate, open := w.fate, w.open
	w.mu.Unlock()

	after := context.WithoutCancel(w.call)
	if Begun(after) {
		after = context.WithValue(after, outcomeKey{}, (*Outcome)(nil))
	}
	if fate != None || len(open) == 0 {
		work(after, fate, len(open) == 0)
	}
	left := len(open)
	for _, o := range open {
		o.then(turn, func(ended Fate) {
			w.mu.Lock()
			w.fate, left = w.fate.and(ended), left-1
			fate, last := w.fate, left == 0
			w.mu.Unlock()
			work(after, fate, last)
		})
	}
}

// WaitsFor reports whether ctx is inside an open transaction that holds some of the
// writes. Code with that context must not wait for their fate, which would never come.
func (w *Writes) WaitsFor(ctx context.Context) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for o := outcomeOf(ctx); o != nil; o = o.outer {
		ours, fate := o.status()
		if fate == None && slices.ContainsFunc(w.open, func(o *Outcome) bool { theirs, _ := o.status(); return theirs == ours }) {
			return true
		}
	}
	return false
}
