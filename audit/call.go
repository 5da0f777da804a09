package audit

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

// A Call is work that has begun, and is yet to be recorded.
type Call struct {
	ctx          callContext
	recorder     *Recorder
	writes       *txn.Writes // nil for a login event
	entry        receipt.Entry
	beforeCommit func() context.Context
	ended        atomic.Bool
	needsReceipt atomic.Bool // it was admitted without asking whether the sink is up

	mu       sync.Mutex // as the call's transactions may commit on other goroutines
	redactor redact.Redactor
	route    *redact.Redactor // knows the secrets among a route's parameters, and no others
	record   Record
	final    bool    // the record is complete
	written  *Record // what a receipt has last been given
}

// A callContext lets nested calls find the one around them.
type callContext struct {
	context.Context
	call *Call
}

func (c *callContext) Value(key any) any {
	if key == any(c.call.recorder.trail) {
		return c.call
	}
	return c.Context.Value(key)
}

type pathValues map[string]string

// WithPathValues returns a context that holds the wildcards of the route that a
// request has matched, by name. Audited calls mask the secrets among them in the path.
func WithPathValues(ctx context.Context, values map[string]string) context.Context {
	return weft.Carry(ctx, pathValues(values))
}

func (c *Call) learnPathValues(ctx context.Context) {
	if params, ok := weft.Carried[pathValues](ctx); ok {
		c.redactor.Learn(map[string]string(params))
	}
}

// SetRoute notes the route that has matched, whose pattern stands in for a missing
// title and method. Secrets among its parameters are masked in the path.
func (c *Call) SetRoute(pattern string, params map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.record.Title, c.record.Method = cmp.Or(c.record.Title, pattern), cmp.Or(c.record.Method, pattern)
	c.route = &redact.Redactor{Omit: c.recorder.omit}
	if len(params) > 0 {
		c.route.Learn(params)
		c.redactor.Learn(params)
	}
}

// BeforeCommit sets a function that runs before a transaction of the work stores the record. It is for
// middleware, which learns the route and the caller only while the work runs: describe may call
// [Call.SetRoute], and returns the context that has the caller. Call BeforeCommit before the work
// begins.
func (c *Call) BeforeCommit(describe func() context.Context) { c.beforeCommit = describe }

// End records the call for ctx's caller: at once, or if its success depends on an
// enclosing transaction, when that ends. The result may be nil. Later calls do nothing.
func (c *Call) End(ctx context.Context, result any, err error) {
	if c.ended.Swap(true) {
		return
	}
	c.complete(ctx, result, err)
	c.settle(ctx, err == nil)
}

func (c *Call) complete(ctx context.Context, result any, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := &c.record
	c.final, r.Duration = true, time.Since(r.Time)
	if c.describe(ctx); err != nil {
		r.Status, r.Result, r.Error = StatusFailure, "", c.redactor.Error(err, MaxDataBytes)
	} else {
		c.setResult(result)
	}
}

func (c *Call) setResult(result any) {
	if c.record.Result = ""; result != nil && !c.recorder.op.NoResult {
		if name := c.recorder.resultName; name != "" {
			result = redact.Named{Name: name, Value: result}
		}
		c.record.Result = c.redactor.JSON(result, MaxDataBytes)
	}
}

func (c *Call) describe(ctx context.Context) {
	r, caller := &c.record, weft.CallerFrom(vary.Ignore(ctx))
	r.User, r.UserName, r.Department, r.Tenant = caller.User, caller.Name, caller.Department, caller.Tenant
	r.Addr, r.RequestID = caller.Addr, caller.RequestID
	if request := caller.Request; request != nil {
		r.HTTPMethod, r.UserAgent = request.Method, request.UserAgent
		// A route's path is among its arguments. A method's may hold a secret that it was passed.
		r.Path = cmp.Or(c.route, &c.redactor).Text(request.Path, MaxTextBytes)
		if request.Query != "" {
			if query := c.redactor.Query(request.Query, MaxTextBytes); !c.recorder.op.NoArgs {
				r.Path += "?" + query
			}
		}
	}
}
