package weft

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/weft/weft/vary"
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
	Request   *Request // nil unless the call serves an HTTP or gRPC request
}

// A Request describes the HTTP request that a call serves. It must not be changed.
type Request struct {
	Method    string
	Path      string // decoded
	Query     string // as it was sent, secrets included
	UserAgent string
}

type callerKey struct{}

// A storedCaller is a Caller in a context.
type storedCaller struct {
	Caller
	digest atomic.Pointer[string] // made on first use
}

func callerOf(ctx context.Context) *storedCaller {
	c, _ := ctx.Value(callerKey{}).(*storedCaller)
	return c
}

// WithCaller returns a context whose caller is c. If c has no Addr, RequestID
// or Request, it keeps that of the present caller, since these are known at the
// edge, before anyone logs in.
func WithCaller(ctx context.Context, c Caller) context.Context {
	c.Roles, c.Perms = slices.Clone(c.Roles), slices.Clone(c.Perms)
	if old := callerOf(ctx); old != nil {
		c.Addr = cmp.Or(c.Addr, old.Addr)
		c.RequestID = cmp.Or(c.RequestID, old.RequestID)
		c.Request = cmp.Or(c.Request, old.Request)
	}
	ctx = vary.WithPartition(vary.ActAs(ctx, callerDimension()), "tenant", c.Tenant)
	return context.WithValue(ctx, callerKey{}, &storedCaller{Caller: c})
}

// CallerFrom returns the context's caller, or the zero Caller. Its slices must
// not be changed.
//
// A cached method that calls it gets an entry for each caller. [Tenant] and
// [RequestID] do not have that cost.
func CallerFrom(ctx context.Context) Caller {
	c := callerOf(ctx)
	if vary.Watched(ctx) {
		vary.On(ctx, callerDimension(), c.identity())
	}
	if c == nil {
		return Caller{}
	}
	return c.Caller
}

// Tenant returns the tenant of the context's caller, or "".
func Tenant(ctx context.Context) string {
	if c := callerOf(ctx); c != nil {
		return c.Tenant
	}
	return ""
}

// RequestID returns the request id of the context's caller, or "".
func RequestID(ctx context.Context) string {
	if c := callerOf(ctx); c != nil {
		return c.RequestID
	}
	return ""
}

func callerDimension() vary.Dimension {
	return vary.Dimension{Name: "the caller", Of: func(ctx context.Context) (string, error) { return callerOf(ctx).identity(), nil }}
}

// identity covers every field but the request id, which no two requests share.
func (c *storedCaller) identity() string {
	if c == nil {
		return ""
	}
	if c.digest.Load() == nil {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q%q%q%t%q%q", c.User, c.Name, c.Tenant, c.Department, c.Roles, c.Perms, c.System, c.Addr, c.Request))
		c.digest.Store(new(base64.RawURLEncoding.EncodeToString(sum[:18])))
	}
	return *c.digest.Load()
}

// AsSystem returns a context whose caller is the service itself, for jobs and
// other work that no user asked for. The tenant is kept.
func AsSystem(ctx context.Context) context.Context {
	return WithCaller(ctx, Caller{Name: "system", Tenant: Tenant(ctx), System: true})
}
