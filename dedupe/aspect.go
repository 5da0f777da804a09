package dedupe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
	"github.com/weft/weft/txn"
)

// Stage is where duplicates are refused: after the limits, and outside the transaction.
const Stage = weft.StageDedupe

// By says whose submissions can be duplicates of each other.
type By int

// The values of by=. By default it is [Caller], unless there is a key and no replay.
const (
	// Caller keeps the submissions of each user apart, or of each address if nobody is logged in.
	Caller By = iota + 1
	// Tenant compares the submissions of all callers of one tenant, who then share replayed results.
	Tenant
)

// Options are the arguments of //weft:dedupe.
type Options[A any] struct {
	_ struct{} `weft:",keys"`
	// Within is how long a success is remembered. Default: 5s.
	Within time.Duration
	// Key is equal for duplicates, whoever makes them. A call is refused if its values are
	// empty or, with Replay, if one is. Default: the caller and all parameters.
	Key key.Template[A] `weft:",nokey"`
	// Replay gives a duplicate the first result in place of an error. By default results
	// are never given to another caller, so a Key then holds for each caller alone.
	// Different arguments with it are an [ErrKeyReused].
	Replay bool `weft:",stores"`
	// ReplayFor, as in replay=24h, is Replay and Within in one.
	ReplayFor time.Duration `weft:"replay,stores"`
	By        By
	// When, if false, lets the call run unguarded.
	When func(context.Context, A) bool
}

// Aspect is //weft:dedupe. It refuses a duplicate call, or gives it the first call's result.
func Aspect[A any](site *weft.Site, o Options[A]) error {
	return advise(site, o.Key.Form, o.Within, o.Replay, o.ReplayFor, o.By, o.When)
}

func advise(site *weft.Site, given *key.Form, within time.Duration, replay bool, replayFor time.Duration, by By, whenOption any) error {
	info := site.Info()
	args, result := site.Types()
	g, err := newGuard(site.App(), Config{Name: info.FullName(), Within: cmp.Or(replayFor, within)})
	if replayFor != 0 && within != 0 {
		err = errors.Join(err, errors.New("replay gives a time, and so does within; leave one out"))
	}
	if by < 0 || by > Tenant {
		err = errors.Join(err, fmt.Errorf("by is %d; use Caller or Tenant", by))
	}
	var results *codec
	if replay = replay || replayFor != 0; replay {
		var typeErr error
		results, typeErr = newCodec(result)
		err = errors.Join(err, typeErr)
	}
	s := submitter{key: key.FormOf(args), instance: info.InstanceName(), by: by, given: given.Given()}
	if s.given {
		if replay {
			s.fingerprint = key.DataOf(args)
		}
		s.key = given
	}
	s.anyCaller = by == Tenant || by != Caller && s.given && !replay
	s.oldKey, s.oldFingerprint = s.key.Version1(), s.fingerprint.Version1()
	g.method = weft.SiteState[txn.Method](site)
	site.OnDone(func(woven bool) {
		if g.method.Deferred {
			g.method = &txn.Method{}
		}
		if g.transactional = g.method.Transactional; woven {
			g.checkStoreAtStart()
		}
	})
	when := weft.Untyped[bool](whenOption)
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			if when != nil && !when(ctx, args, nil) {
				return next(ctx, args, result)
			}
			submission, err := s.of(ctx, args)
			if err != nil {
				return err
			}
			return g.run(ctx, submission, results, result, func(ctx context.Context) error { return next(ctx, args, result) })
		}
	})
	return errors.Join(err, s.key.Err())
}
