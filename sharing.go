package weft

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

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
	// Concerns reach it through the function [DependsOn].
	DependsOn(d Dimension, value string)
}

// sharing is a Sharer, and the call whose result it will keep. It is carried,
// since the call may wait for detached work and make its result of that.
type sharing struct {
	Sharer
	call     context.Context
	detached context.Context // stands for call in work that may outlive it
}

// WithSharer returns the context in which to compute a shared result, also in
// work detached from it. s must pass on what it learns to the Sharer of ctx, if
// there is one.
func WithSharer(ctx context.Context, s Sharer) context.Context {
	shared := &sharing{s, ctx, Detach(ctx)}
	st := stateOf(Carry(ctx, shared))
	st.sharer = shared
	return withState(ctx, st)
}

// SharerFrom returns the innermost [Sharer], or nil.
func SharerFrom(ctx context.Context) Sharer {
	if s, ok := Carried[*sharing](ctx); ok {
		return s.Sharer
	}
	return nil
}

// DependsOn tells the context's [Sharer], if it has one, that its result depends
// on the dimension, which has the given value for ctx.
//
// If the caller has been changed on the way, as by [AsSystem], the value is not
// that of those who will ask for the result. Nor is it known what about the
// first caller led to the second. So the result is kept for the first alone.
func DependsOn(ctx context.Context, d Dimension, value string) {
	s, ok := Carried[*sharing](ctx)
	if !ok || s.Sharer == nil {
		return
	}
	st, call := stateOf(ctx), s.call
	if st.sharer == nil {
		call = s.detached
	}
	if d.Of == nil || stateOf(call).caller == st.caller {
		s.DependsOn(d, value)
		return
	}
	for _, d := range []Dimension{{Name: "the caller", Of: identity}, beforeChange(d)} {
		value, err := d.Of(Unshared(call))
		if err != nil {
			d.Of = nil
		}
		s.DependsOn(d, value)
	}
}

func identity(ctx context.Context) (string, error) {
	c := callerOf(ctx)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q%q%t%v%q", c.User, c.Name, c.Department, c.Roles, c.Perms, c.System, c.Addr, c.Request))
	return base64.RawURLEncoding.EncodeToString(sum[:18]), nil
}

// beforeChange is d for a caller on whose behalf another acts, and who therefore
// need not be logged in. It follows what identity does not: the first caller's
// data scope, which the second may have inherited, and other context values.
func beforeChange(d Dimension) Dimension {
	const prefix = "the first caller's "
	return Dimension{Name: prefix + strings.TrimPrefix(d.Name, prefix), Of: func(ctx context.Context) (string, error) {
		value, err := d.Of(ctx)
		if CodeOf(err) == Unauthenticated {
			return string(Unauthenticated), nil
		}
		return value, err
	}}
}
