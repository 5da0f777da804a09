package weft

import "context"

// The partition tells a cache what is known before a call. But a cached method
// may call one that checks a permission or applies a data scope, and its result
// then depends on that too. As with HTTP's Vary header, the inner concern says
// so while it runs, and the cache keeps callers apart from then on.

// A Dimension is something about the caller that a result can depend on.
type Dimension struct {
	// Name is the same on every node, and comes from a fixed set.
	Name string
	// Of returns the value for a caller. It is nil if the context alone does not
	// determine the value; the result can then be given to nobody else.
	Of func(context.Context) (string, error)
}

// A Sharer is computing a result that it will keep and give to other callers.
type Sharer interface {
	// DependsOn reports that the result depends on the dimension, which has the
	// given value in this call. It may be called from several goroutines.
	DependsOn(d Dimension, value string)
}

// WithSharer returns the context in which to compute a shared result. s must
// pass on what it learns to the Sharer of ctx, if there is one.
func WithSharer(ctx context.Context, s Sharer) context.Context {
	st := stateOf(ctx)
	st.sharer = s
	return withState(ctx, st)
}

// SharerFrom returns the innermost [Sharer], or nil.
func SharerFrom(ctx context.Context) Sharer { return stateOf(ctx).sharer }
