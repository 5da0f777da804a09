package txn

import "slices"

// A position is how much waited for a transaction when a savepoint was set.
type position struct {
	waiting      [turns]int
	participants int
}

// NoteSavepoint is for a savepoint that the application has set by SQL, and so has no context of its own.
func (o *Outcome) NoteSavepoint(name string) {
	o = o.lockDecider()
	defer o.mu.Unlock()
	at := position{participants: len(o.participants)}
	for turn, works := range o.waiting {
		at.waiting[turn] = len(works)
	}
	if o.positions == nil {
		o.positions = map[string]position{}
	}
	o.positions[name] = at
}

// RollBackTo takes out the work of the calls that have ended since such a savepoint. It returns their
// Outcome, which ends with [Outcome.Undo], or nil if there is no such savepoint.
func (o *Outcome) RollBackTo(name string) *Outcome {
	o = o.lockDecider()
	at, known := o.positions[name]
	if !known {
		o.mu.Unlock()
		return nil
	}
	undone := &Outcome{}
	for turn := range turns {
		n := min(at.waiting[turn], len(o.waiting[turn]))
		o.waiting[turn], undone.waiting[turn] = o.waiting[turn][:n:n], o.waiting[turn][n:]
	}
	since := slices.Clone(o.participants[min(at.participants, len(o.participants)):])
	o.mu.Unlock()

	ended := map[*Writes]bool{}
	for _, w := range since {
		w.mu.Lock() // which comes before an Outcome's
		ended[w] = w.closed
		w.mu.Unlock()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.participants = slices.DeleteFunc(o.participants, func(w *Writes) bool { return ended[w] })
	return undone
}
