// Package timeout bounds how long a method may take.
//
//	//weft:timeout after=2s
//	func (p *Payments) doQuote(ctx context.Context, id int64) (Quote, error)
//
// It ends the context, and waits for the method to return. So it leaves no goroutine behind, and
// a method that ignores its context is not interrupted.
package timeout

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
)

// Stage is inside the retry and the bulkhead, so that each attempt has the whole time.
const Stage = weft.StageTimeout

// Options are the arguments of //weft:timeout.
type Options struct {
	After time.Duration `weft:",required"`
}

// Aspect is //weft:timeout. It runs the method as [Do] runs work.
func Aspect(site *weft.Site, o Options) error {
	app, name := site.App(), site.Info().FullName()
	count := app.Counter(weft.Series{Metric: "timeout.expired", Of: name})
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			expired, err := run(ctx, o.After, func(ctx context.Context) error { return next(ctx, args, result) })
			if expired {
				count.Add(1)
				app.Report(ctx, weft.Event{Name: "timeout", Of: name, Wait: o.After})
			}
			return err
		}
	})
	return check(o.After)
}

func check(after time.Duration) error {
	if after <= 0 {
		return fmt.Errorf("after is %v; give a positive time, such as 2s", after)
	}
	return nil
}

// Do calls work with a context that ends after the given time. If work then fails, and has not
// refused its input, the error has the code [weft.Timeout]. A success that comes late is a success.
func Do(ctx context.Context, after time.Duration, work func(context.Context) error) error {
	if err := check(after); err != nil {
		return fmt.Errorf("timeout: %w", err)
	}
	_, err := run(ctx, after, work)
	return err
}

func run(outer context.Context, after time.Duration, work func(context.Context) error) (expired bool, _ error) {
	ctx, cancel := context.WithTimeout(outer, after)
	defer cancel()
	err := work(ctx)
	if err == nil || outer.Err() != nil || !weft.IsFault(err) && weft.CodeOf(err) != weft.Canceled {
		return false, err
	}
	if deadline, _ := ctx.Deadline(); time.Until(deadline) > 0 { // a socket reports it before the context does
		return false, err
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%w: %w", context.DeadlineExceeded, err)
	}
	return true, weft.Wrap(weft.Timeout, "", fmt.Errorf("no answer within %v: %w", after, err))
}
