package vary

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Dimension is something about the caller that a result can depend on.
type Dimension struct {
	// Name is the same on every node, and comes from a fixed set.
	Name string
	// Of returns the value for a caller. It is nil if the context alone does not
	// determine the value. The result is then given to nobody else.
	Of func(context.Context) (string, error)
}

// On reports that the result which is being computed depends on the dimension, whose
// value for ctx is given. It does nothing unless ctx is [Watched].
func On(ctx context.Context, d Dimension, value string) {
	s := stateOf(ctx)
	w := s.watcher
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.ended.Load():
	case s.original == nil || d.Of == nil:
		w.add(report{d, value})
	default:
		for _, d := range []Dimension{*s.original, ofOriginal(d)} {
			if !slices.ContainsFunc(w.unread, func(other Dimension) bool { return other.Name == d.Name }) {
				w.unread = append(w.unread, d)
			}
		}
	}
}

// OnlyForCaller reports that the result which is being computed must be given to nobody
// else, as one that was read in an open transaction.
func OnlyForCaller(ctx context.Context) { On(ctx, Dimension{Name: onlyForCaller}, "") }

const onlyForCaller = "this very call"

// ErrOnlyForCaller is what [Tracker.Learn] returns after [OnlyForCaller]. It needs no warning.
var ErrOnlyForCaller = errors.New("vary: the result is only for its caller")

// ofOriginal is d for a caller whom the body has replaced, and who therefore need
// not have a value. The new caller may have inherited it, as it does a data scope.
func ofOriginal(d Dimension) Dimension {
	const prefix = "the original caller's "
	return Dimension{Name: prefix + strings.TrimPrefix(d.Name, prefix), Of: func(ctx context.Context) (string, error) {
		if value, err := d.Of(ctx); err == nil {
			return "value " + value, nil
		}
		return "none", nil
	}}
}

// Watched reports whether ctx is computing a result that others will be given.
// Check it before working out a costly value for [On].
func Watched(ctx context.Context) bool { return Current(ctx) != nil }

// Current returns the Watcher of the innermost such computation, or nil.
func Current(ctx context.Context) *Watcher {
	if w := stateOf(ctx).watcher; w != nil && !w.ended.Load() {
		return w
	}
	return nil
}

// A Watcher collects the reports of one call.
type Watcher struct {
	// Owner is for the cache that watches. It sets that before the call. If it has a method
	// Awaiting(), [Await] calls that.
	Owner any

	state   state // of the call's context
	outer   atomic.Pointer[Watcher]
	ended   atomic.Bool
	awaited atomic.Pointer[func(context.Context) bool]

	// Fixed once it has ended.
	mu      sync.Mutex
	reports []report
	unread  []Dimension // whose values End takes from the original context
}

type report struct {
	Dimension
	value string
}

// Watch returns the context in which to compute a result that others will be given.
// [Watcher.End] must follow, also after an error or a panic.
func Watch(ctx context.Context) (context.Context, *Watcher) {
	s, w := *stateOf(ctx), &Watcher{}
	w.state, w.state.watcher, w.state.original = s, w, nil
	if s.watcher != nil {
		w.outer.Store(s.watcher)
	}
	return context.WithValue(ctx, stateKey{}, &w.state), w
}

func (w *Watcher) add(r report) {
	i := slices.IndexFunc(w.reports, func(other report) bool { return other.Name == r.Name })
	if i < 0 {
		w.reports = append(w.reports, r)
	} else if r.Of == nil || r.value != w.reports[i].value {
		w.reports[i].Of = nil // no caller has two values
	}
}

// End stops collecting, and passes the reports on to the Watcher of an enclosing
// call. ctx is the context that [Watch] was given. Calls after the first do nothing.
func (w *Watcher) End(ctx context.Context) {
	w.mu.Lock()
	again := w.ended.Swap(true)
	w.mu.Unlock()
	if again {
		return
	}
	for _, d := range w.unread {
		value, err := d.Of(Ignore(ctx))
		if err != nil {
			d.Of = nil
		}
		w.add(report{d, value})
	}
	if w.outer.Load() != nil {
		w.outer.Store(nil) // or tasks that resubmit themselves would keep a growing chain
		w.reportTo(ctx)
	}
}

func (w *Watcher) reportTo(ctx context.Context) {
	for _, r := range w.reports {
		On(ctx, r.Dimension, r.value)
	}
}

// Varies reports whether the call, which has ended, depended on any dimension.
func (w *Watcher) Varies() bool { return len(w.reports) > 0 }

// Accepts reports whether another caller in the same partition may be given the
// result or the error of the call, which has ended. If so, whatever that caller is
// computing depends on the same dimensions.
func (w *Watcher) Accepts(ctx context.Context) bool {
	for _, r := range w.reports {
		if r.Of == nil {
			return false
		}
		if value, err := r.Of(Ignore(ctx)); err != nil || value != r.value {
			return false
		}
	}
	w.reportTo(ctx)
	return true
}

// Encloses reports whether ctx comes from the watched call, at any depth. Code with
// that context must not wait for the call to end.
func (w *Watcher) Encloses(ctx context.Context) bool {
	inner := stateOf(ctx).watcher
	for inner != nil && inner != w {
		inner = inner.outer.Load()
	}
	return inner != nil
}
