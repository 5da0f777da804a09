package weft

import (
	"cmp"
	"context"
	"fmt"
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
}

// WithAdvisors registers advisors.
func WithAdvisors(advisors ...Advisor) Option {
	return func(app *App) error {
		for _, advisor := range advisors {
			if advisor.Name == "" || advisor.Pointcut == nil || advisor.Advice == nil {
				return fmt.Errorf("weft: advisor %q is incomplete; set its Name, Pointcut and Advice", advisor.Name)
			}
			advisor.Stage = cmp.Or(advisor.Stage, StageObserve)
			app.advisors = append(app.advisors, advisor)
		}
		return nil
	}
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

func advisorLayers[A, R any](app *App, info Info) []layer[A, R] {
	var layers []layer[A, R]
	for _, advisor := range app.advisors {
		if !app.plain && advisor.Pointcut(info) {
			step := Step{Name: advisor.Name, Stage: advisor.Stage, Advisor: true}
			layers = append(layers, layer[A, R]{step, typedAdvice[A, R](advisor, &info)})
		}
	}
	return layers
}

func typedAdvice[A, R any](advisor Advisor, info *Info) func(Func[A, R]) Func[A, R] {
	_, noResult := any((*R)(nil)).(*struct{})
	return func(next Func[A, R]) Func[A, R] {
		return func(ctx context.Context, args A) (R, error) {
			c := &call[A, R]{info: info, next: next, args: args}
			err := advisor.Advice(ctx, c)
			if err == nil && !c.answered && !noResult {
				err = fmt.Errorf("weft: %v: advisor %s returned neither a result nor an error; "+
					"return the error of Proceed, or call SetResult", info, advisor.Name)
			}
			if err != nil && c.answered { // the advisor has overruled the result
				var none R
				return none, err
			}
			return c.result, err
		}
	}
}
