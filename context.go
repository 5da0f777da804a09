package weft

import (
	"context"

	"github.com/weft/weft/vary"
)

// WithPartition returns a context whose calls share cached results only with those
// that have the same value under the given name, such as "language". An empty value
// removes the name.
func WithPartition(ctx context.Context, name, value string) context.Context {
	return vary.WithAppPartition(ctx, name, value)
}

// Partition returns, as text, the tenant, the data scope, the database and all that
// [WithPartition] has set. Calls in different partitions never share a result.
func Partition(ctx context.Context) string { return vary.Partition(ctx) }

// Detach returns a context for work that outlives the call. It keeps the
// caller, the partition and what [Carry] added, such as the datasource route.
// The transaction, the deadline and the cancellation are gone. So are all other
// values, because some frameworks recycle a request's context.
func Detach(ctx context.Context) context.Context {
	detached := vary.Detach(ctx)
	for _, key := range [...]any{callerKey{}, carriedKey{}} {
		if value := ctx.Value(key); value != nil {
			detached = context.WithValue(detached, key, value)
		}
	}
	return detached
}

type carriedKey struct{}

// box keeps a value of type T from matching an interface that T implements.
type box[T any] struct{ value T }

// Carry returns a context that holds value under its type, and whose value
// survives [Detach]. Use a type of your own, as with a context key.
func Carry[T any](ctx context.Context, value T) context.Context {
	outer, _ := ctx.Value(carriedKey{}).([]any)
	boxes := append(make([]any, 0, len(outer)+1), box[T]{value})
	for _, b := range outer {
		if _, replaced := b.(box[T]); !replaced {
			boxes = append(boxes, b)
		}
	}
	return context.WithValue(ctx, carriedKey{}, boxes)
}

// Carried returns the innermost value of type T that [Carry] added.
func Carried[T any](ctx context.Context) (value T, ok bool) {
	boxes, _ := ctx.Value(carriedKey{}).([]any)
	for _, b := range boxes {
		if b, ok := b.(box[T]); ok {
			return b.value, true
		}
	}
	return value, false
}
