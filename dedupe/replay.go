package dedupe

import (
	"context"
	"fmt"
	"reflect"
)

// A Replayer is a [Guard] whose duplicates get the first attempt's result.
type Replayer[R any] struct {
	guard *Guard
	codec *codec
}

// NewReplayer returns a Replayer that uses g. It fails if results of type R cannot be stored whole.
func NewReplayer[R any](g *Guard) (*Replayer[R], error) {
	c, err := newCodec(reflect.TypeFor[R]())
	if err != nil {
		return nil, fmt.Errorf("dedupe: %w", err)
	}
	return &Replayer[R]{g, c}, nil
}

// Do calls fn, or returns what it returned for the first attempt. A duplicate is refused
// while fn runs, and if the result was too large or its type has changed since.
func (r *Replayer[R]) Do(ctx context.Context, s Submission, fn func(context.Context) (R, error)) (result R, err error) {
	err = r.guard.run(ctx, submission{Submission: s}, r.codec, &result, func(ctx context.Context) (err error) {
		result, err = fn(ctx)
		return err
	})
	return result, err
}

// run calls fn, which sets what result points to. For a duplicate it decodes the first result there
// instead, or refuses the call if c is nil.
func (g *Guard) run(ctx context.Context, s submission, c *codec, result any, fn func(context.Context) error) error {
	s.watched = true
	attempt, stored, err := g.begin(ctx, s)
	if attempt != nil {
		attempt.codec = c
		err = attempt.run(ctx, result, fn)
		duplicate, first, refusal := attempt.Duplicate()
		if !duplicate {
			return err
		}
		if stored, err = first, refusal; result != nil {
			reflect.ValueOf(result).Elem().SetZero()
		}
	}
	if err != nil {
		return err
	}
	return c.decode(stored, result)
}

func (a *Attempt) run(ctx context.Context, result any, fn func(context.Context) error) error {
	defer a.Fail(ctx)
	inner, err := a.Watch(ctx)
	if err == nil {
		err = fn(inner)
	}
	if err == nil {
		a.Succeed(ctx, a.codec.encode(result))
	}
	return err
}
