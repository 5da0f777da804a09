package weft

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
)

// A Caller is who a call is made for. weft does no login: the application puts
// the caller in the context, and guards refuse a call that has none.
type Caller struct {
	User   string // the user's id; empty if nobody is logged in
	Name   string // the user's name, for people to read
	Tenant string // part of the [Partition], so tenants never share a result
	// Department is the name of the user's department, for audit records.
	Department string
	Roles      []string
	Perms      []string
	// System marks the service itself, which passes every permission check and
	// sees all rows. See [AsSystem].
	System bool

	Addr      netip.Addr // the client's address
	RequestID string
	Request   *Request // nil unless the call serves an HTTP request
}

// A Request describes the HTTP request that a call serves. It must not be changed.
type Request struct {
	Method    string
	Path      string // decoded
	Query     string // as it was sent, secrets included
	UserAgent string
}

// WithCaller returns a context whose caller is c. If c has no Addr, RequestID
// or Request, it keeps that of the present caller, since these are known at the
// edge, before anyone logs in.
func WithCaller(ctx context.Context, c Caller) context.Context {
	s := stateOf(ctx)
	c.Roles, c.Perms = slices.Clone(c.Roles), slices.Clone(c.Perms)
	if s.caller != nil {
		c.Addr = cmp.Or(c.Addr, s.caller.Addr)
		c.RequestID = cmp.Or(c.RequestID, s.caller.RequestID)
		c.Request = cmp.Or(c.Request, s.caller.Request)
	}
	s.caller = &c
	s.partition = s.partition.with("tenant", c.Tenant)
	return withState(ctx, s)
}

// CallerFrom returns the context's caller, or the zero Caller. Its slices must
// not be changed.
//
// A cached method that calls it gets an entry for each caller. [Tenant] and
// [RequestID] do not have that cost.
func CallerFrom(ctx context.Context) Caller {
	if SharerFrom(ctx) != nil {
		value, _ := identity(ctx)
		DependsOn(ctx, Dimension{Name: "the caller", Of: identity}, value)
	}
	return callerOf(ctx)
}

// Unshared returns a context for reads that no shared result depends on.
func Unshared(ctx context.Context) context.Context {
	if SharerFrom(ctx) == nil {
		return ctx
	}
	return WithSharer(ctx, nil)
}

func callerOf(ctx context.Context) Caller {
	if c := stateOf(ctx).caller; c != nil {
		return *c
	}
	return Caller{}
}

// Tenant returns the tenant of the context's caller, or "".
func Tenant(ctx context.Context) string {
	if c := stateOf(ctx).caller; c != nil {
		return c.Tenant
	}
	return ""
}

// RequestID returns the request id of the context's caller, or "".
func RequestID(ctx context.Context) string { return callerOf(ctx).RequestID }

// AsSystem returns a context whose caller is the service itself, for jobs and
// other work that no user asked for. The tenant is kept.
func AsSystem(ctx context.Context) context.Context {
	return WithCaller(ctx, Caller{Name: "system", Tenant: Tenant(ctx), System: true})
}
