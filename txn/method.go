package txn

import (
	"context"
)

// A Method is what the aspects of one method know about its transaction. They share it
// through weft.SiteState.
type Method struct {
	// Transactional is true if the method has //weft:tx, and that may write. Read it
	// after weave.
	Transactional bool
	// Deferred is true if the guards act in one call, and the body in a later one, as with //weft:job.
	// The method's transaction is then not the guards'.
	Deferred bool
	// Repeated is true if the method has //weft:retry.
	Repeated bool
}

// Body calls the body of a transactional method, which sets what result points to. If it
// succeeds, the method's participants are told. It is for //weft:tx.
func (m *Method) Body(ctx context.Context, result any, body func(context.Context) error) error {
	own := writesOf(ctx)
	for own != nil && own.participant == nil && !own.boundary {
		own = own.outer
	}
	if own == nil || own.boundary {
		return body(ctx)
	}
	// The boundary keeps a call of the same method inside from being taken for this one.
	err := body(context.WithValue(ctx, writesKey{}, &Writes{outer: writesOf(ctx), boundary: true, closed: true}))
	for w := own; err == nil && w != nil && !w.boundary; w = w.outer {
		if w.method == m {
			w.mu.Lock()
			w.returnedIn = outcomeOf(ctx)
			w.mu.Unlock()
			w.participant.Returned(result)
		}
	}
	return err
}
