package audit

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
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
	trail      *Trail
	kind       Kind
	op         Operation
	operator   Operator
	omit       redact.Names
	resultName string
	method     *txn.Method // nil unless it is a directive's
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

// Begin is the first half of [Do], for work that is not one function. Unless it
// fails, the work runs with the returned context, and [Call.End] must follow.
func (r *Recorder) Begin(ctx context.Context, args any) (context.Context, *Call, error) {
	outer, _ := ctx.Value(r.trail).(*Call)
	nested := outer != nil && !outer.ended.Load()
	needsReceipt := !nested && r.transactional() && r.trail.config.Dir == ""
	if err := r.trail.admit(nested, needsReceipt); err != nil {
		return ctx, nil, err
	}
	c := r.newCall(ctx)
	c.needsReceipt.Store(needsReceipt)
	switch {
	case args == nil:
	case r.op.NoArgs:
		c.redactor.Learn(args)
	default:
		c.record.Args = c.redactor.Args(args, MaxDataBytes)
	}
	if r.kind == KindOperation { // a rollback undoes no login
		c.ctx.Context, c.writes, _ = txn.Participate(ctx, r.method, (*participant)(c)) // whose Enter fails only under //weft:tx
	}
	return &c.ctx, c, nil
}

func (r *Recorder) transactional() bool { return r.method != nil && r.method.Transactional }

func (r *Recorder) newCall(ctx context.Context) *Call {
	c := &Call{recorder: r, redactor: redact.Redactor{Omit: r.omit}, entry: receipt.Entry{Kind: receiptKind}}
	c.learnPathValues(ctx)
	c.ctx = callContext{ctx, c}
	c.record = Record{Kind: r.kind, Time: time.Now(), Title: r.op.Title, Action: r.op.Action, Operator: r.operator, Method: r.op.Method}
	c.record.ID = NewID(c.record.Time)
	return c
}
