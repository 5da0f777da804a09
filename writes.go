package weft

import (
	"context"
	"slices"
	"sync"
)

// Writes follows where one call's writes go, for whoever has to act once others
// can see them, as a cache has to evict.
//
// The enclosing transaction's commit is only the usual moment. A call may also
// commit a transaction of its own, or write to another database, and that stays
// when the call or the enclosing transaction fails.
type Writes struct {
	outer *Writes

	mu      sync.Mutex
	visible bool       // some may be visible already
	pending []*Outcome // the transactions that hold the rest
}

// WatchWrites returns the context in which to make the call.
func WatchWrites(ctx context.Context) (context.Context, *Writes) {
	s := stateOf(ctx)
	s.writes = &Writes{outer: s.writes}
	return withState(ctx, s), s.writes
}

// NoteWrite reports an operation that may write, in the given transaction or,
// if that is nil, in none. It is for data access layers.
func NoteWrite(ctx context.Context, in *Outcome) {
	for w := stateOf(ctx).writes; w != nil; w = w.outer {
		w.mu.Lock()
		w.noteLocked(in)
		w.mu.Unlock()
	}
}

func (w *Writes) noteLocked(in *Outcome) {
	switch {
	case in == nil:
		w.visible = true
	case !slices.Contains(w.pending, in):
		w.pending = append(w.pending, in)
		w.pruneLocked()
	}
}

// pruneLocked leaves only open transactions pending, each once.
func (w *Writes) pruneLocked() {
	open := w.pending[:0]
	for _, o := range w.pending {
		decider, v := o.status()
		if v == undecided && !slices.Contains(open, decider) {
			open = append(open, decider)
		}
		w.visible = w.visible || v == committed || v == inDoubt
	}
	w.pending = open
}

// WhenVisible is called when the watched call has ended, with the context that
// [WatchWrites] was given. It runs work each time that some of the call's writes
// may have become visible: now, after a commit, both, or never. A call that has
// succeeded is taken to have written, whether or not that was noted.
//
// whole is true if the call succeeded and all its writes have just become visible
// together. work's context is as for [AfterCommit].
func (w *Writes) WhenVisible(ctx context.Context, succeeded bool, work func(ctx context.Context, whole bool)) {
	w.mu.Lock()
	if succeeded {
		w.noteLocked(stateOf(ctx).outcome)
	}
	w.pruneLocked()
	now, later := w.visible, slices.Clone(w.pending)
	w.mu.Unlock()

	if now {
		work(afterwards(ctx), succeeded && len(later) == 0)
	}
	for _, o := range later {
		o.then(func(v verdict) {
			if v != rolledBack {
				work(afterwards(ctx), succeeded && !now && len(later) == 1 && v == committed)
			}
		})
	}
}

// WhenSettled is for a watched call that has succeeded. It runs work once, when
// each transaction that holds any of the call's writes has ended, which may be now.
// A call that noted none goes by the enclosing transaction. stood is true if some
// of the writes were committed, and undone if some were not.
func (w *Writes) WhenSettled(ctx context.Context, work func(stood, undone bool)) {
	w.mu.Lock()
	if w.pruneLocked(); !w.visible && len(w.pending) == 0 {
		w.pending = []*Outcome{stateOf(ctx).outcome}
	}
	stood, pending := w.visible, slices.Clone(w.pending)
	w.mu.Unlock()
	awaitAll(pending, stood, false, work)
}

// awaitAll takes a nil Outcome for no transaction.
func awaitAll(pending []*Outcome, stood, undone bool, work func(stood, undone bool)) {
	switch {
	case len(pending) == 0:
		work(stood, undone)
	case pending[0] == nil:
		awaitAll(pending[1:], true, undone, work)
	default:
		pending[0].then(func(v verdict) { awaitAll(pending[1:], stood || v == committed, undone || v != committed, work) })
	}
}
