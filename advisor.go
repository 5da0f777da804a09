package weft

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/wiring"
)

// An Advisor applies advice to every woven method that its pointcut selects,
// with no directive.
type Advisor struct {
	// Name identifies the advisor in [App.Methods] and in errors.
	Name     string
	Pointcut Pointcut
	// Stage defaults to [StageObserve]. Within a stage, advisors run outside
	// directives, the first registered outermost.
	Stage  Stage
	Advice Advice
	// Observe is set in place of Advice by an advisor that needs no arguments or
	// results and decides nothing. It is asked once for each method, in weave.
	Observe func(Info) Observer
	// MayBeIdle turns off the warning that the pointcut selects no woven method.
	MayBeIdle bool
}

// An Observer sees one method's calls begin and end. Unlike [Advice], it costs no
// allocation.
type Observer interface {
	// Begin returns the context for the rest of the chain.
	Begin(context.Context) context.Context
	// End gets that context, and the call's error: see [ErrPanicking].
	End(context.Context, error)
}

// WithAdvisors registers advisors.
func WithAdvisors(advisors ...Advisor) Option {
	return setting("WithAdvisors", func(app *App) error {
		for _, advisor := range advisors {
			if advisor.Name == "" || advisor.Pointcut == nil || (advisor.Advice == nil) == (advisor.Observe == nil) {
				return fmt.Errorf("weft: advisor %q is incomplete; set its Name, Pointcut and Advice, or Observe in place of Advice", advisor.Name)
			}
			advisor.Stage = cmp.Or(advisor.Stage, StageObserve)
			app.advisors = append(app.advisors, advisor)
		}
		return nil
	})
}

// Advice is an advisor's work around a call to a method of any signature. It
// calls [Call.Proceed] to run the rest of the chain, and what it returns is the
// call's error. [Before], [AfterReturning] and [AfterFailing] make simpler forms.
type Advice func(context.Context, Call) error

// Before returns advice that runs first, and ends the call if it returns an error.
func Before(advice func(context.Context, Call) error) Advice {
	return func(ctx context.Context, call Call) error {
		if err := advice(ctx, call); err != nil {
			return err
		}
		return call.Proceed(ctx)
	}
}

// AfterReturning returns advice that runs when the rest of the chain has succeeded.
func AfterReturning(advice func(context.Context, Call)) Advice {
	return func(ctx context.Context, call Call) error {
		err := call.Proceed(ctx)
		if err == nil {
			advice(ctx, call)
		}
		return err
	}
}

// AfterFailing returns advice that runs when the rest of the chain has returned
// an error, or is panicking: see [ErrPanicking].
func AfterFailing(advice func(context.Context, Call, error)) Advice {
	return func(ctx context.Context, call Call) (err error) {
		err = ErrPanicking
		defer func() {
			if err != nil {
				advice(ctx, call, err)
			}
		}()
		return call.Proceed(ctx)
	}
}

func (a *App) advisorLayers(info *Info) []layer {
	var layers []layer
	for _, advisor := range a.advisors {
		if a.withoutAdvice || !advisor.Pointcut(*info) {
			continue
		}
		l := layer{Step{Name: advisor.Name, Stage: advisor.Stage, Advisor: true}, advisor.adviceFor(info)}
		if advisor.Observe != nil {
			l.advice = &wiring.Layer{Observer: advisor.Observe(*info)}
		}
		layers = append(layers, l)
	}
	return layers
}

// warnOfIdleAdvisors warns of each advisor that selects no method. That is not an error:
// programs and tests that share their options may each weave only some types, and more may be
// woven later.
func (a *App) warnOfIdleAdvisors() error {
	if a.withoutAdvice || len(a.advisors) == 0 {
		return nil
	}
	methods := a.Methods()
	for _, advisor := range a.advisors {
		if !advisor.MayBeIdle && !slices.ContainsFunc(methods, advisor.Pointcut) {
			a.Logger().Warn("weft: an advisor selects no woven method; correct its pointcut, or remove it", "advisor", advisor.Name)
		}
	}
	return nil
}

func (a *Advisor) adviceFor(info *Info) func(UntypedFunc) UntypedFunc {
	return func(next UntypedFunc) UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			c := &call{info: info, args: args, result: result, next: next}
			err := a.Advice(ctx, c)
			if err != nil && c.answered { // the advisor has overruled the result
				reflect.ValueOf(result).Elem().SetZero()
			}
			if _, noResult := result.(*struct{}); err == nil && !c.answered && !noResult {
				return fmt.Errorf("weft: %v: advisor %s returned neither a result nor an error; "+
					"return the error of Proceed, or call SetResult", info, a.Name)
			}
			return err
		}
	}
}
