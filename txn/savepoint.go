package txn

import "slices"

// A position is how many callbacks and participants a transaction had when a savepoint was
// set.
type position struct {
	waiting      [turns]int
	participants int
}

// NoteSavepoint records a savepoint that the application has set by SQL, for
// [Outcome.RollBackTo]. Unlike one from [Outcome.BeginSavepoint], it has no context of its
// own.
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

// RollBackTo reports a rollback to a savepoint that [Outcome.NoteSavepoint] has recorded. It
// moves the work of the calls that have ended since then to a new Outcome, on which the caller
// must call [Outcome.Undo]. It returns nil if there is no such savepoint.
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
