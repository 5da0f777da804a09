package txn

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"sync"
)

// An Outcome is a transaction as other concerns see it: open at first, and then
// settled by the data layer that began it.
type Outcome struct {
	outer       *Outcome // the context's, when this one began
	handle      any
	savepointOf *Outcome

	mu           sync.Mutex
	fate         Fate     // None while it is open
	parent       *Outcome // decides for this one, after Merge
	waiting      [turns][]func(Fate)
	undone       bool // see [Outcome.Undo]
	changed      bool
	participants []*Writes
	conditions   []func() error      // see [Writes.Require]
	positions    map[string]position // see [Outcome.NoteSavepoint]
}

// The turns in which work runs at a transaction's end.
const (
	firstTurn  = iota // see [Writes.First]
	promptTurn        // see [Writes.Promptly]
	lastTurn
	turns
)

type outcomeKey struct{}

func outcomeOf(ctx context.Context) *Outcome {
	o, _ := ctx.Value(outcomeKey{}).(*Outcome)
	return o
}

// Begin returns a context that is in a new transaction, and the Outcome that the
// caller must settle. [All] finds the handle again. Unlike a context value, the
// handle is hidden from work that runs after the transaction.
func Begin(ctx context.Context, handle any) (context.Context, *Outcome) {
	o := &Outcome{outer: outcomeOf(ctx), handle: handle}
	return context.WithValue(ctx, outcomeKey{}, o), o
}

// BeginSavepoint is [Begin] for a savepoint in the transaction, or in another savepoint.
// It ends with [Outcome.Merge] or [Outcome.Undo].
func (o *Outcome) BeginSavepoint(ctx context.Context, handle any) (context.Context, *Outcome) {
	ctx, savepoint := Begin(ctx, handle)
	savepoint.savepointOf = o
	return ctx, savepoint
}

// Handle returns what was given to [Begin].
func (o *Outcome) Handle() any { return o.handle }

// NoteChange says that the transaction may have changed something. [NoteWrite] implies it.
func (o *Outcome) NoteChange() {
	o = o.lockDecider()
	defer o.mu.Unlock()
	o.changed = true
}

// Changed reports whether [Outcome.NoteChange] has been called.
func (o *Outcome) Changed() bool {
	o = o.lockDecider()
	defer o.mu.Unlock()
	return o.changed
}

// All yields the handles of type T that were given to [Begin], innermost first.
// That includes those of transactions which have ended.
func All[T any](ctx context.Context) iter.Seq[T] {
	return func(yield func(T) bool) {
		for o := outcomeOf(ctx); o != nil; o = o.outer {
			if handle, ok := o.handle.(T); ok && !yield(handle) {
				return
			}
		}
	}
}

// Begun reports whether ctx is from a transaction, which may have ended since.
func Begun(ctx context.Context) bool { return outcomeOf(ctx) != nil }

// Active reports whether ctx is in a transaction that is still open.
func Active(ctx context.Context) bool {
	for o := outcomeOf(ctx); o != nil; o = o.outer {
		if _, fate := o.status(); fate == None {
			return true
		}
	}
	return false
}

// Check returns why the transaction must not commit, or nil. A data layer calls it last before the commit.
func (o *Outcome) Check() error {
	o.mu.Lock()
	conditions := o.conditions
	o.mu.Unlock()
	for _, condition := range conditions {
		if err := condition(); err != nil {
			return err
		}
	}
	return nil
}

// Settle ends the transaction and runs the work that waited for it, in order. All
// of it runs even if some panics; the panics are returned. Only the first call counts.
func (o *Outcome) Settle(committed bool) error {
	if committed {
		return o.decide(Committed)
	}
	return o.decide(RolledBack)
}

// SettleInDoubt is [Outcome.Settle] for a commit that got no answer.
func (o *Outcome) SettleInDoubt() error { return o.decide(Unknown) }

// Merge ends a savepoint that was released. From now on it has its parent's fate.
func (o *Outcome) Merge(parent *Outcome) {
	o.mu.Lock()
	waiting, participants, conditions, changed := o.waiting, o.participants, o.conditions, o.changed
	o.parent, o.participants = parent, nil
	clear(o.waiting[:])
	o.mu.Unlock()
	parent = parent.lockDecider()
	parent.participants, parent.changed = append(parent.participants, participants...), parent.changed || changed
	parent.conditions = append(parent.conditions, conditions...)
	parent.mu.Unlock()
	for turn, works := range waiting {
		for _, work := range works {
			parent.then(turn, work)
		}
	}
}

// Undo says that a savepoint has been rolled back. Most work that waits for it may need
// the connection, so call Settle when the whole transaction has ended.
func (o *Outcome) Undo() {
	o.mu.Lock()
	prompt := o.waiting[promptTurn]
	o.undone, o.waiting[promptTurn] = true, nil
	o.mu.Unlock()
	for _, work := range prompt {
		work(RolledBack)
	}
}

func (o *Outcome) decide(fate Fate) (panics error) {
	o.mu.Lock()
	waiting := o.waiting
	if o.fate == None {
		o.fate = fate
		clear(o.waiting[:])
	}
	o.mu.Unlock()
	for _, work := range slices.Concat(waiting[:]...) {
		func() {
			defer func() {
				if p := recover(); p != nil {
					panics = errors.Join(panics, fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
				}
			}()
			work(fate)
		}()
	}
	return panics
}

// lockDecider locks and returns the Outcome whose fate o shares: o itself or, after Merge, its
// outermost parent.
func (o *Outcome) lockDecider() *Outcome {
	for o.mu.Lock(); o.parent != nil; o.mu.Lock() {
		parent := o.parent
		o.mu.Unlock()
		o = parent
	}
	return o
}

// then runs work when o is settled, which may be now.
func (o *Outcome) then(turn int, work func(Fate)) {
	o = o.lockDecider()
	fate := o.fate
	if fate == None {
		o.waiting[turn] = append(o.waiting[turn], work)
	}
	o.mu.Unlock()
	if fate != None {
		work(fate)
	}
}

func (o *Outcome) status() (decider *Outcome, fate Fate) {
	o = o.lockDecider()
	defer o.mu.Unlock()
	return o, o.fate
}

// progress is status, with a savepoint that was undone counted as settled.
func (o *Outcome) progress() (decider *Outcome, fate Fate) {
	o = o.lockDecider()
	defer o.mu.Unlock()
	if o.undone {
		return o, RolledBack
	}
	return o, o.fate
}
