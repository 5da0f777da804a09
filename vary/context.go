package vary

import (
	"context"
	"net/url"
	"slices"
	"strings"
)

// state is immutable, and is one context value so that reading it costs one look-up.
type state struct {
	partition string
	watcher   *Watcher
	original  *Dimension // who was calling, if that has changed since the watcher began
}

type stateKey struct{}

func stateOf(ctx context.Context) state {
	if s, ok := ctx.Value(stateKey{}).(*state); ok {
		return *s
	}
	return state{}
}

func (s state) in(ctx context.Context) context.Context { return context.WithValue(ctx, stateKey{}, &s) }

// Partition returns, as canonical text, what is known before a call about whose
// result it is: the tenant, the data scope, a database chosen by an outer method.
// Calls in different partitions never share a result. Without any of these it is "".
func Partition(ctx context.Context) string { return stateOf(ctx).partition }

// WithPartition returns a context whose partition has the given value under the
// given name. An empty value removes the name.
func WithPartition(ctx context.Context, name, value string) context.Context {
	s := stateOf(ctx)
	if s.partition == "" && value == "" {
		return ctx
	}
	prefix := url.QueryEscape(name) + "="
	pairs := slices.DeleteFunc(strings.Split(s.partition, "&"), func(pair string) bool {
		return pair == "" || strings.HasPrefix(pair, prefix)
	})
	if value != "" {
		pairs = append(pairs, prefix+url.QueryEscape(value))
		slices.Sort(pairs)
	}
	return RestorePartition(ctx, strings.Join(pairs, "&"))
}

// RestorePartition returns a context whose whole partition is one that [Partition] gave.
func RestorePartition(ctx context.Context, partition string) context.Context {
	s := stateOf(ctx)
	if s.partition == partition {
		return ctx
	}
	s.partition = partition
	return s.in(ctx)
}

// Ignore returns a context whose reports reach no [Watcher]. It is for code that
// reads the caller without changing the result, as a log does, or that reports a
// broader [Dimension] itself.
func Ignore(ctx context.Context) context.Context {
	s := stateOf(ctx)
	if s.watcher == nil {
		return ctx
	}
	return state{partition: s.partition}.in(ctx)
}

// ActAs returns a context for code that is about to replace the caller, as
// weft.WithCaller does. Reports from then on describe the new caller, who is not
// the one that will ask for the result. So a result that depends on any of them is
// cached for the original caller only, whom the dimension identifies.
func ActAs(ctx context.Context, original Dimension) context.Context {
	s := stateOf(ctx)
	if s.watcher == nil {
		return ctx
	}
	s.original = new(original)
	return s.in(ctx)
}

// Detach returns a background context with the partition and the [Watcher] of ctx,
// since a call may wait for detached work and make its result from it.
func Detach(ctx context.Context) context.Context {
	if s := ctx.Value(stateKey{}); s != nil {
		return context.WithValue(context.Background(), stateKey{}, s)
	}
	return context.Background()
}
