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
	call        context.Context
	outer       *Writes
	method      *Method
	participant Participant
	boundary    bool // it watches nothing, and marks where a body begins

	mu            sync.Mutex
	fate          Fate // of those that are decided
	lasting       bool // some may be visible, whatever comes of a commit in doubt
	replayed      bool
	fallbackCause error
	returnedIn    *Outcome   // the method's own transaction, once its body has succeeded
	entered       []*Outcome // by the participant
	rolledBack    bool       // some were undone while the call ran
	open          []*Outcome // the transactions that hold the rest
	closed        bool       // the call has ended
}

type writesKey struct{}

func writesOf(ctx context.Context) *Writes {
	w, _ := ctx.Value(writesKey{}).(*Writes)
	return w
}

// Watch returns the context in which to make a call whose writes are to be followed.
func Watch(ctx context.Context) (context.Context, *Writes) {
	c := &watched{ctx, Writes{call: ctx, outer: writesOf(ctx)}}
	return c, &c.writes
}

// watched holds its Writes, which saves each call an allocation.
type watched struct {
	context.Context
	writes Writes
}

func (c *watched) Value(key any) any {
	if key == (writesKey{}) {
		return &c.writes
	}
	return c.Context.Value(key)
}

// Watched reports whether anything follows the writes of ctx.
func Watched(ctx context.Context) bool { return writesOf(ctx) != nil }

// NoteWrite reports an operation that may have written, in the given transaction or, if
// that is nil, in none.
func NoteWrite(ctx context.Context, in *Outcome) {
	if in != nil {
		in.NoteChange()
	}
	for w := writesOf(ctx); w != nil; w = w.outer {
		w.note(in, Committed)
	}
}

// NoteWriteInDoubt reports a write outside a transaction that got no answer. It may have
// taken effect, or may do so later.
func NoteWriteInDoubt(ctx context.Context) {
	for w := writesOf(ctx); w != nil; w = w.outer {
		w.note(nil, Unknown)
	}
}

// AddEnclosing counts the enclosing transaction among those that hold writes, or
// counts a committed write if there is none. It is for an aspect that must be
// right even if the call also wrote through a layer that reports nothing.
func (w *Writes) AddEnclosing() { w.note(outcomeOf(w.call), Committed) }

func (w *Writes) note(in *Outcome, otherwise Fate) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.closed:
	case in == nil:
		w.fate, w.lasting = w.fate.and(otherwise), true
	case !slices.Contains(w.open, in):
		w.pruneLocked()
		w.open = append(w.open, in)
	}
}

// pruneLocked leaves only the transactions that are open, each once.
func (w *Writes) pruneLocked() {
	open := w.open[:0]
	for _, o := range w.open {
		switch decider, fate := o.progress(); {
		case fate == RolledBack:
			w.rolledBack = true
		case fate != None:
			w.add(fate)
		case !slices.Contains(open, decider):
			open = append(open, decider)
		}
	}
	w.open = open
}

// add counts a transaction that has ended.
func (w *Writes) add(ended Fate) {
	w.fate, w.lasting = w.fate.and(ended), w.lasting || ended == Committed
}

// Require adds a condition for the commit of each open transaction that holds some of the
// writes. If the condition fails just before that commit, the transaction rolls back. Call
// Require before [Writes.Then].
func (w *Writes) Require(condition func() error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pruneLocked()
	for _, o := range w.open {
		o = o.lockDecider()
		o.conditions = append(o.conditions, condition)
		o.mu.Unlock()
	}
}

// holds reports whether some of the writes are in the transaction.
func (w *Writes) holds(tx *Outcome) bool {
	return slices.ContainsFunc(w.open, func(o *Outcome) bool { decider, _ := o.status(); return decider == tx })
}

// Lasting reports whether some writes may be visible by now, even if each commit in doubt
// turns out to have failed.
func (w *Writes) Lasting() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.pruneLocked()
	}
	return w.lasting
}

// Reported says whether any write has been reported, and whether some wait for a
// transaction. Call it before [Writes.Then].
func (w *Writes) Reported() (some, open bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pruneLocked()
	return w.fate != None || w.rolledBack || len(w.open) > 0, len(w.open) > 0
}

// Then tells work what becomes of the call's writes. Call it once, when the watched call has
// ended.
//
// work gets the fate so far: now if any writes are decided already, and again each time that a
// transaction which holds some ends. last is true for the final call, which always happens.
// The context has the call's values, is outside its transactions, and is never cancelled.
//
// If the call succeeded and reported no lasting write, it is assumed to have written in the
// enclosing transaction. A transaction that the call itself rolled back does not make the fate
// [Partial].
func (w *Writes) Then(succeeded bool, work func(ctx context.Context, fate Fate, last bool)) {
	w.follow(lastTurn, succeeded, work)
}

// First is [Writes.Then] for an eviction. At a transaction's end it runs before all other
// work, which may read what it evicts.
func (w *Writes) First(succeeded bool, work func(ctx context.Context, fate Fate, last bool)) {
	w.follow(firstTurn, succeeded, work)
}

// Promptly is [Writes.Then] for work that does not need the transaction's connection. After
// the rollback of a savepoint it runs at once, and not at the transaction's end.
func (w *Writes) Promptly(succeeded bool, work func(ctx context.Context, fate Fate, last bool)) {
	w.follow(promptTurn, succeeded, work)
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
			w.add(ended)
			left--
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
		if ours, fate := o.status(); fate == None && w.holds(ours) {
			return true
		}
	}
	return false
}
