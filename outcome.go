package weft

import (
	"context"
	"errors"
	"sync"
)

// An Outcome is a transaction as other concerns see it: open for now, then
// committed or rolled back. Whoever runs transactions makes one for each with
// [WithOutcome] and settles it. Everyone else uses [InTransaction],
// [AfterCommit] and [AfterRollback].
type Outcome struct {
	outer *Outcome // open when this one began

	mu        sync.Mutex
	settled   bool
	committed bool
	waiting   []func(committed bool)
}

// WithOutcome returns a context that is in a new transaction, whose Outcome the
// caller must settle.
func WithOutcome(ctx context.Context) (context.Context, *Outcome) {
	s := stateOf(ctx)
	s.outcome = &Outcome{outer: s.outcome}
	return withState(ctx, s), s.outcome
}

// Settle ends the transaction and runs the work that waited for it, in order.
// All of it runs even if some panics; the panics are returned.
func (o *Outcome) Settle(committed bool) error {
	o.mu.Lock()
	waiting := o.waiting
	if !o.settled {
		o.settled, o.committed, o.waiting = true, committed, nil
	}
	o.mu.Unlock()
	var errs error
	for _, work := range waiting {
		Guard(func() error { work(committed); return nil }, func(err error) { errs = errors.Join(errs, err) })
	}
	return errs
}

// then runs work when o is settled, which may be now.
func (o *Outcome) then(work func(committed bool)) {
	o.mu.Lock()
	settled, committed := o.settled, o.committed
	if !settled {
		o.waiting = append(o.waiting, work)
	}
	o.mu.Unlock()
	if settled {
		work(committed)
	}
}

func (o *Outcome) open() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return !o.settled
}

// InTransaction reports whether ctx is in a transaction that is still open.
func InTransaction(ctx context.Context) bool {
	for o := stateOf(ctx).outcome; o != nil; o = o.outer {
		if o.open() {
			return true
		}
	}
	return false
}

// AfterCommit runs work once the context's transaction has committed, or now if
// there is none. Its context is outside the transaction and is never cancelled.
func AfterCommit(ctx context.Context, work func(context.Context)) { after(ctx, true, work) }

// AfterRollback runs work if the context's transaction is rolled back, and never
// if there is none. Its context is as for [AfterCommit].
func AfterRollback(ctx context.Context, work func(context.Context)) { after(ctx, false, work) }

func after(ctx context.Context, wanted bool, work func(context.Context)) {
	s := stateOf(ctx)
	outcome := s.outcome
	s.outcome = nil
	run := func(committed bool) {
		if committed == wanted {
			work(withState(context.WithoutCancel(ctx), s))
		}
	}
	if outcome == nil {
		run(true)
		return
	}
	outcome.then(run)
}
