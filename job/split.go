package job

import (
	"context"
	"errors"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/txn"
)

// A split is a method's chain, cut where its guards begin and end.
type split struct {
	*definition
	method *txn.Method
	// Each part calls the next, except as [split.join] says.
	observers, guards, rest weft.UntypedFunc
}

type refusalKey struct{}

type refusal struct {
	of  *split
	err error
}

// submit is what the generated method does. Observers are shown a call that ends here, so that a denial is audited.
func (s *split) submit(ctx context.Context, args, result any) error {
	err := s.guards(ctx, args, result)
	if err != nil {
		_ = s.observers(context.WithValue(ctx, refusalKey{}, refusal{s, err}), args, result) // join returns the refusal to them
	}
	return err
}

// join follows the observers, and bypasses the guards.
func (s *split) join(ctx context.Context, args, result any) error {
	if r, _ := ctx.Value(refusalKey{}).(refusal); r.of == s {
		return r.err
	}
	err := s.rest(ctx, args, result)
	if errors.Is(err, errCommitted) {
		txn.NoteReplay(ctx, s.method)
		return nil
	}
	if _, inBody := errors.AsType[busyBodyError](err); !inBody && errors.Is(err, lock.ErrBusy) {
		return errElsewhere // the body has not begun, so this costs no attempt
	}
	return err
}

// A busyBodyError marks a [lock.ErrBusy] that has come from the body, and not from the
// method's own //weft:lock.
type busyBodyError struct{ error }

func (e busyBodyError) Unwrap() error { return e.error }

func markBusyBody(next weft.UntypedFunc) weft.UntypedFunc {
	return func(ctx context.Context, args, result any) error {
		err := next(ctx, args, result)
		if errors.Is(err, lock.ErrBusy) {
			return busyBodyError{err}
		}
		return err
	}
}
