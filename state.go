package weft

import "context"

// state is all that concerns tell each other about a call. It is one immutable
// value, so that reading any of it costs one look-up.
type state struct {
	caller    *Caller
	partition *partition
	carried   *carried
	outcome   *Outcome
	sharer    Sharer
	writes    *Writes
}

type stateKey struct{}

// stateContext is context.WithValue with the value inline: one allocation.
type stateContext struct {
	context.Context
	state
}

func (c *stateContext) Value(key any) any {
	if key == (stateKey{}) {
		return c
	}
	return c.Context.Value(key)
}

func stateOf(ctx context.Context) state {
	if c, ok := ctx.Value(stateKey{}).(*stateContext); ok {
		return c.state
	}
	return state{}
}

func withState(ctx context.Context, s state) context.Context {
	if c, ok := ctx.(*stateContext); ok {
		ctx = c.Context // its state is hidden by s, so look-ups need not pass it
	}
	return &stateContext{ctx, s}
}

// Detach returns a context for work that outlives the call. It keeps the
// caller, the partition and what [Carry] added, such as the datasource route.
// The transaction, the deadline and the cancellation are gone. So are all other
// values, because some frameworks recycle a request's context.
func Detach(ctx context.Context) context.Context {
	s := stateOf(ctx)
	if s = (state{caller: s.caller, partition: s.partition, carried: s.carried}); s == (state{}) {
		return context.Background()
	}
	return withState(context.Background(), s)
}

type carried struct {
	value any // a box[T]
	outer *carried
}

// box keeps a value of type T from matching an interface that T implements.
type box[T any] struct{ value T }

// Carry returns a context that holds value under its type, and whose value
// survives [Detach]. Use a type of your own, as with a context key.
func Carry[T any](ctx context.Context, value T) context.Context {
	s := stateOf(ctx)
	s.carried = &carried{box[T]{value}, s.carried}
	return withState(ctx, s)
}

// Carried returns the innermost value of type T that [Carry] added.
func Carried[T any](ctx context.Context) (value T, ok bool) {
	for c := stateOf(ctx).carried; c != nil; c = c.outer {
		if b, ok := c.value.(box[T]); ok {
			return b.value, true
		}
	}
	return value, false
}
