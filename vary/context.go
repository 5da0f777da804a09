package vary

import (
	"context"
	"net/url"
	"slices"
	"strings"
)

// state is immutable, and is one context value so that reading it costs one look-up.
type state struct {
	partition string    // of both sets of pairs
	pairs     [2]string // those of aspects, and those of the application
	fresh     *fresh
	watcher   *Watcher
	original  *Dimension // who was calling, if that has changed since the watcher began
}

type stateKey struct{}

// blank is the state of a context that has none.
var blank state

func stateOf(ctx context.Context) *state {
	if s, ok := ctx.Value(stateKey{}).(*state); ok {
		return s
	}
	return &blank
}

func (s state) in(ctx context.Context) context.Context { return context.WithValue(ctx, stateKey{}, &s) }

// Partition returns, as canonical text, what is known before a call about whose
// result it is: the tenant, the data scope, a database chosen by an outer method.
// Calls in different partitions never share a result. Without any of these it is "".
func Partition(ctx context.Context) string { return stateOf(ctx).partition }

// WithPartition returns a context whose partition has the given value under the
// given name. An empty value removes the name. It is for aspects.
func WithPartition(ctx context.Context, name, value string) context.Context {
	return with(ctx, 0, name, value)
}

// WithAppPartition is weft.WithPartition. The application's names are apart from
// those of aspects, so neither can overwrite the other's.
func WithAppPartition(ctx context.Context, name, value string) context.Context {
	return with(ctx, 1, name, value)
}

func with(ctx context.Context, owner int, name, value string) context.Context {
	s := *stateOf(ctx)
	if s.pairs[owner] == "" && value == "" {
		return ctx
	}
	pairs := slices.DeleteFunc(split(s.pairs[owner]), func(pair string) bool { return nameOf(pair) == url.QueryEscape(name)+"=" })
	if value != "" {
		pairs = append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(value))
	}
	text := join(pairs)
	if text == s.pairs[owner] {
		return ctx
	}
	s.pairs[owner] = text
	s.partition = join(split(s.pairs[0] + "&" + s.pairs[1]))
	return s.in(ctx)
}

func split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '&' })
}

func join(pairs []string) string {
	slices.SortStableFunc(pairs, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	return strings.Join(pairs, "&")
}

func nameOf(pair string) string { return pair[:strings.IndexByte(pair, '=')+1] }

// AppPartition returns the part of the partition that [WithAppPartition] has set.
func AppPartition(ctx context.Context) string { return stateOf(ctx).pairs[1] }

// RestorePartition replaces the partition of ctx with one that was saved. partition is the
// result of [Partition], and ofApp is the result of [AppPartition].
func RestorePartition(ctx context.Context, partition, ofApp string) context.Context {
	ofAspects := split(partition)
	for _, pair := range split(ofApp) {
		if i := slices.Index(ofAspects, pair); i >= 0 {
			ofAspects = slices.Delete(ofAspects, i, i+1)
		}
	}
	s := *stateOf(ctx)
	s.partition, s.pairs = partition, [2]string{join(ofAspects), ofApp}
	return s.in(ctx)
}

// Ignore returns a context whose reports reach no [Watcher]. It is for code that
// reads the caller without changing the result, as a log does, or that reports a
// broader [Dimension] itself.
func Ignore(ctx context.Context) context.Context {
	s := *stateOf(ctx)
	if s.watcher == nil {
		return ctx
	}
	s.watcher, s.original = nil, nil
	return s.in(ctx)
}

// ActAs returns a context for code that is about to replace the caller, as
// weft.WithCaller does. Reports from then on describe the new caller, who is not
// the one that will ask for the result. So a result that depends on any of them is
// cached for the original caller only, whom the dimension identifies.
func ActAs(ctx context.Context, original Dimension) context.Context {
	s := *stateOf(ctx)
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
