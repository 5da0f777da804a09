package txn

import (
	"context"
)

// NoteReplay reports that a call of the method, which may be nil, was answered with an
// earlier call's result and did not run.
func NoteReplay(ctx context.Context, m *Method) {
	for w := writesOf(ctx); w != nil && !w.boundary; w = w.outer {
		if w.method == nil || w.method == m {
			w.mu.Lock()
			w.replayed = true
			w.mu.Unlock()
		}
	}
}

// Replayed reports whether the call has only repeated an earlier call's result.
func (w *Writes) Replayed() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.replayed && w.fate == None && len(w.open) == 0
}

// NoteFallback reports that a call of the method, which may be nil, has failed, and that its caller
// gets a substitute for the result.
func NoteFallback(ctx context.Context, m *Method, cause error) {
	for w := writesOf(ctx); w != nil && !w.boundary; w = w.outer {
		if w.method == nil || w.method == m {
			w.mu.Lock()
			w.fallbackCause = cause
			w.mu.Unlock()
		}
	}
}

// Fallback returns the failure that [NoteFallback] has reported for the call, or nil. It also
// returns nil for a call without a method, such as an HTTP handler, that has writes of its
// own: that call has done more than return the substitute.
func (w *Writes) Fallback() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fallbackCause != nil && w.method == nil {
		if w.pruneLocked(); w.fate.MayBeVisible() || len(w.open) > 0 {
			return nil
		}
	}
	return w.fallbackCause
}
