package weft

import (
	"context"
	"net/url"
	"slices"
	"strings"
)

// Partition returns, as canonical text, what a result depends on besides its
// arguments: the tenant, the data scope, a database chosen by an outer method.
// Calls in different partitions must never share a result. Without any of these
// it is "".
func Partition(ctx context.Context) string {
	if p := stateOf(ctx).partition; p != nil {
		return p.text
	}
	return ""
}

// WithPartition returns a context whose partition has the given value in the
// named dimension, such as "language". An empty value removes the dimension.
func WithPartition(ctx context.Context, dimension, value string) context.Context {
	s := stateOf(ctx)
	p := s.partition.with(dimension, value)
	if p == s.partition {
		return ctx
	}
	s.partition = p
	return withState(ctx, s)
}

// A partition is immutable. The nil partition is the empty one.
type partition struct {
	pairs []string // escaped "dimension=value", sorted
	text  string
}

// with returns p itself if nothing changes.
func (p *partition) with(dimension, value string) *partition {
	if p == nil && value == "" {
		return nil
	}
	var pairs []string
	if p != nil {
		pairs = slices.Clone(p.pairs)
	}
	prefix := url.QueryEscape(dimension) + "="
	pairs = slices.DeleteFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, prefix) })
	if value != "" {
		pairs = append(pairs, prefix+url.QueryEscape(value))
		slices.Sort(pairs)
	}
	switch {
	case len(pairs) == 0:
		return nil
	case p != nil && slices.Equal(pairs, p.pairs):
		return p
	default:
		return &partition{pairs, strings.Join(pairs, "&")}
	}
}
