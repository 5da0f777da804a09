package dedupe

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/value"
	"github.com/weft/weft/key"
)

// Stage is where duplicates are refused: after the limits, and outside the transaction.
const Stage = weft.StageDedupe

// Options are the arguments of //weft:dedupe.
type Options[A any] struct {
	_ struct{} `weft:",keys"`
	// Within is how long a success is remembered. Default: 5s.
	Within time.Duration
	// Key is equal for duplicates, whoever makes them. Default: the caller and all
	// parameters.
	Key key.Template[A] `weft:",nokey"`
	// Replay gives a duplicate the first result in place of an error. Results are never
	// given to another caller, so a Key then holds for each caller alone, and
	// different arguments with it are an [ErrKeyReused].
	Replay bool `weft:",stores"`
	// ReplayFor, as in replay=24h, is Replay and Within in one.
	ReplayFor time.Duration `weft:"replay,stores"`
}

// Aspect is //weft:dedupe.
func Aspect[A any](site *weft.Site, o Options[A]) error {
	return advise(site, o.Key.Form, o.Within, o.Replay, o.ReplayFor)
}

func advise(site *weft.Site, given *key.Form, within time.Duration, replay bool, replayFor time.Duration) error {
	info := site.Info()
	args, result := site.Types()
	g, err := newGuard(site.App(), Config{Name: info.FullName(), Within: cmp.Or(replayFor, within)})
	if replayFor != 0 && within != 0 {
		err = errors.Join(err, errors.New("replay gives a time, and so does within; leave one out"))
	}
	var results *codec
	if replay = replay || replayFor != 0; replay {
		var typeErr error
		results, typeErr = newCodec(result)
		err = errors.Join(err, typeErr)
	}
	s := submitter{key: key.FormOf(args), instance: info.InstanceName()}
	if given.Given() {
		if replay {
			s.fingerprint = key.DataOf(args)
		}
		s.key, s.anyCaller = given, !replay
	}
	s.oldKey, s.oldFingerprint = s.key.Version1(), s.fingerprint.Version1()
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			submission, err := s.of(ctx, args)
			if err != nil {
				return err
			}
			return g.run(ctx, submission, results, result, func(ctx context.Context) error { return next(ctx, args, result) })
		}
	})
	return errors.Join(err, s.key.Err())
}

type submitter struct {
	key, oldKey, fingerprint, oldFingerprint *key.Form
	instance                                 string
	anyCaller                                bool
}

// A submission also has what it takes to recognise a record of the first release,
// which wrote some values as other text.
type submission struct {
	Submission
	partial        bool   // the fingerprint leaves out what is not data
	oldKey         string // empty if it is the same
	oldFingerprint func() ([]string, error)
}

func (s *submitter) of(ctx context.Context, args any) (submission, error) {
	keys, keyErr := s.key.Keys(ctx, args)
	fingerprints, err := s.fingerprint.Keys(ctx, args)
	if err := errors.Join(keyErr, err); err != nil {
		return submission{}, err
	}
	made := submission{Submission: Submission{Key: s.instance + "\x00" + keys[0], Fingerprint: fingerprints[0], AnyCaller: s.anyCaller}}
	if s.fingerprint != nil {
		made.partial = strings.HasPrefix(made.Fingerprint, value.Skipped)
		made.oldFingerprint = func() ([]string, error) { return s.oldFingerprint.Keys(ctx, args) }
	}
	if s.oldKey != nil {
		if old, err := s.oldKey.Keys(ctx, args); err == nil && old[0] != keys[0] {
			made.oldKey = s.instance + "\x00" + old[0]
		}
	}
	return made, nil
}
