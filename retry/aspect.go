package retry

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
)

// Stage is inside the cache, and outside the breaker, the lock and the transaction.
const Stage = weft.StageRetry

// Options are the arguments of //weft:retry. See [Config] for their meanings.
type Options[A any] struct {
	Attempts   *int
	Backoff    time.Duration
	MaxBackoff time.Duration
	When       func(context.Context, A, error) bool
}

// Aspect is //weft:retry. It runs the method again after an error that may be transient.
func Aspect[A any](site *weft.Site, o Options[A]) error {
	return advise(site, o.Attempts, o.Backoff, o.MaxBackoff, o.When)
}

func advise(site *weft.Site, attempts *int, backoff, maxBackoff time.Duration, whenOption any) error {
	config := Config{Name: site.Info().FullName(), Backoff: backoff, MaxBackoff: maxBackoff}
	if attempts != nil {
		if config.Attempts = *attempts; *attempts == 0 {
			return errors.New("attempts is 0; give at least 1, since the first is included")
		}
	}
	r, err := newRetrier(site.App(), config)
	weft.SiteState[txn.Method](site).Repeated = true
	params, _ := site.Types()
	when, streams := weft.Untyped[bool](whenOption), streamFields(params)
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			var transient func(error) bool
			if when != nil {
				transient = func(err error) bool { return when(ctx, args, &err) }
			}
			if streams != nil {
				own, rewind := transient, markStreams(args, streams)
				transient = func(err error) bool { return isTransient(own, err) && rewind() }
			}
			again := false
			return r.do(ctx, transient, func(ctx context.Context) error {
				if again { // inner advice may fail before it sets the result
					reflect.ValueOf(result).Elem().SetZero()
				}
				again = true
				return next(ctx, args, result)
			})
		}
	})
	return err
}
