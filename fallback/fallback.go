// Package fallback gives a method another answer for when the service fails.
//
//	//weft:fallback to={p.pending}
//	func (p *Payments) doCharge(ctx context.Context, id int64) (Receipt, error)
//
//	func (p *Payments) pending(ctx context.Context, id int64, err error) (Receipt, error)
//
// It runs after all retries, for faults only. A refusal, a client's mistake and a panic reach the
// caller. Its result is neither cached nor replayed, and the call is audited as a failure.
package fallback

import (
	"context"
	"errors"
	"reflect"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/vary"
)

// Stage is inside the guards, and outside dedupe and the cache.
const Stage = weft.StageFallback

// Options are the arguments of //weft:fallback.
type Options[A, R any] struct {
	// To is given as a function with the method's parameters, then an error, and its results.
	To func(context.Context, A, error) (R, error) `weft:",required"`
	// When, if false, lets a fault reach the caller.
	When func(context.Context, A, error) bool
}

// Aspect is //weft:fallback. After a fault, it returns the result of [Options.To] instead.
func Aspect[A, R any](site *weft.Site, o Options[A, R]) error { return advise(site, o.To, o.When) }

func advise(site *weft.Site, toOption, whenOption any) error {
	method := weft.SiteState[txn.Method](site)
	if method.Deferred {
		return errors.New("a job's caller gets no result to replace; use job.WithFailureHandler")
	}
	f, to, when := New(site.App(), site.Info().FullName()), reflect.ValueOf(toOption), weft.Untyped[bool](whenOption)
	f.method = method
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			err := next(ctx, args, result)
			if !applies(ctx, err) || when != nil && !when(ctx, args, new(err)) {
				return err
			}
			out := to.Call([]reflect.Value{reflect.ValueOf(new(ctx)).Elem(), reflect.ValueOf(args).Elem(), reflect.ValueOf(err)})
			reflect.ValueOf(result).Elem().Set(out[0])
			own, _ := reflect.TypeAssert[error](out[1])
			return f.note(ctx, err, own)
		}
	})
	return nil
}

// A Fallback counts the answers that [Do] gives under one name.
type Fallback struct {
	app               *weft.App
	name              string
	method            *txn.Method // nil without a directive
	succeeded, failed *weft.Counter
}

// New returns a Fallback for [Do], which counts its runs under the name.
func New(app *weft.App, name string) *Fallback {
	count := func(outcome string) *weft.Counter {
		return app.Counter(weft.Series{Metric: "fallback.runs", Of: name, Case: outcome})
	}
	return &Fallback{app: app, name: name, succeeded: count("succeeded"), failed: count("failed")}
}

// Do returns the result of work or, after a fault, that of to. It is what the directive does.
func Do[R any](ctx context.Context, f *Fallback, work func(context.Context) (R, error), to func(context.Context, error) (R, error)) (R, error) {
	result, err := work(ctx)
	if !applies(ctx, err) {
		return result, err
	}
	result, own := to(ctx, err)
	return result, f.note(ctx, err, own)
}

// applies reports whether err calls for the fallback. It does not if the caller has hung up, or if a
// task that the body waited for has panicked.
func applies(ctx context.Context, err error) bool {
	if err == nil {
		return false
	}
	_, panicked := errors.AsType[*weft.PanicError](err)
	return weft.IsFault(err) && !panicked && !errors.Is(ctx.Err(), context.Canceled)
}

// note counts and reports a run of the fallback, and returns that run's own error.
func (f *Fallback) note(ctx context.Context, cause, own error) error {
	vary.OnlyForCaller(ctx) // a cached method that has called this one must not keep it either
	f.app.Report(ctx, weft.Event{Name: "fallback", Of: f.name, Err: cause})
	if own != nil {
		f.failed.Add(1)
		return own
	}
	f.succeeded.Add(1)
	txn.NoteFallback(ctx, f.method, cause)
	return nil
}
