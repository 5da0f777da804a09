package audit

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

// An Operation says how the calls of one method or route are recorded.
type Operation struct {
	Title  string
	Action Action
	// Operator is given as new(audit.OperatorMobile). Default: manage.
	Operator *Operator
	// Method names the code. Default: for a route, its pattern.
	Method string
	// NoArgs and NoResult leave out the arguments and the result.
	NoArgs, NoResult bool
	// Omit names parameters, fields and keys to leave out, at any depth and in any spelling.
	Omit []string
}

// A Recorder records the calls of one [Operation]. It is safe for concurrent use.
type Recorder struct {
	trail    *Trail
	kind     Kind
	op       Operation
	operator Operator
	omit     redact.Names
}

// New returns a Recorder that writes to the App's trail.
func New(app *weft.App, op Operation) (*Recorder, error) {
	t, err := Of(app)
	operator := *cmp.Or(op.Operator, new(OperatorManage))
	switch {
	case err != nil:
		return nil, err
	case op.Action > ActionClean:
		return nil, fmt.Errorf("there is no action %d; use a constant such as audit.ActionUpdate", op.Action)
	case operator > OperatorMobile:
		return nil, fmt.Errorf("there is no operator %d; use a constant such as audit.OperatorManage", operator)
	}
	return &Recorder{trail: t, op: op, operator: operator, omit: redact.NewNames(op.Omit...)}, nil
}

// Do runs work and records it. The arguments may be any value, or nil. If the
// journal is full or cannot be written, it returns [weft.Unavailable] and work
// does not run. A panic is recorded, and goes on.
func Do[R any](ctx context.Context, r *Recorder, args any, work func(context.Context) (R, error)) (result R, err error) {
	inner, call, err := r.Begin(ctx, args)
	if err != nil {
		return result, err
	}
	defer call.endIfUnwinding(ctx)
	result, err = work(inner)
	if _, none := any((*R)(nil)).(*struct{}); none {
		call.End(ctx, nil, err)
	} else {
		call.End(ctx, result, err)
	}
	return result, err
}

// A Call is work that has begun, and is yet to be recorded.
type Call struct {
	ctx      callContext
	recorder *Recorder
	redactor redact.Redactor
	record   Record
	route    *redact.Redactor // knows the secrets among a route's parameters, and no others
	writes   *txn.Writes      // nil outside a transaction
	ended    atomic.Bool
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

// Begin is the first half of [Do], for work that is not one function. Unless it
// fails, the work runs with the returned context, and [Call.End] must follow.
func (r *Recorder) Begin(ctx context.Context, args any) (context.Context, *Call, error) {
	outer, _ := ctx.Value(r.trail).(*Call)
	if err := r.trail.admit(outer != nil && !outer.ended.Load()); err != nil {
		return ctx, nil, err
	}
	c := r.newCall(ctx)
	switch {
	case args == nil:
	case r.op.NoArgs:
		c.redactor.Learn(args)
	default:
		c.record.Args = c.redactor.Args(args, MaxDataBytes)
	}
	return &c.ctx, c, nil
}

func (r *Recorder) newCall(ctx context.Context) *Call {
	c := &Call{recorder: r, redactor: redact.Redactor{Omit: r.omit}}
	if r.kind == KindOperation && weft.InTransaction(ctx) { // a rollback undoes no login
		ctx, c.writes = txn.Watch(ctx)
	}
	if params, ok := weft.Carried[pathValues](ctx); ok {
		c.redactor.Learn(map[string]string(params))
	}
	c.ctx = callContext{ctx, c}
	c.record = Record{Kind: r.kind, Time: time.Now(), Title: r.op.Title, Action: r.op.Action, Operator: r.operator, Method: r.op.Method}
	return c
}

type pathValues map[string]string

// WithPathValues returns a context that holds the wildcards of the route that a
// request has matched, by name. Audited calls mask the secrets among them in the path.
func WithPathValues(ctx context.Context, values map[string]string) context.Context {
	return weft.Carry(ctx, pathValues(values))
}

// SetRoute notes the route that has matched, whose pattern stands in for a missing
// title and method. Secrets among its parameters are masked in the path.
func (c *Call) SetRoute(pattern string, params map[string]string) {
	c.record.Title, c.record.Method = cmp.Or(c.record.Title, pattern), cmp.Or(c.record.Method, pattern)
	c.route = &redact.Redactor{Omit: c.recorder.omit}
	if len(params) > 0 {
		c.route.Learn(params)
		c.redactor.Learn(params)
	}
}

// End records the call for ctx's caller: at once, or if its success depends on an
// enclosing transaction, when that ends. The result may be nil. Later calls do nothing.
func (c *Call) End(ctx context.Context, result any, err error) {
	if c.ended.Swap(true) {
		return
	}
	r, trail := &c.record, c.recorder.trail
	r.Duration = time.Since(r.Time)
	c.describe(weft.CallerFrom(vary.Ignore(ctx)))
	if err != nil {
		r.Status, r.Error = StatusFailure, c.redactor.Error(err, MaxDataBytes)
	} else if result != nil && !c.recorder.op.NoResult {
		r.Result = c.redactor.JSON(result, MaxDataBytes)
	}
	if err != nil || c.writes == nil {
		trail.record(r)
	} else {
		c.recordWhenSettled()
	}
}

func (c *Call) describe(caller weft.Caller) {
	r := &c.record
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
