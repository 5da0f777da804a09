package dedupe

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"github.com/weft/weft/internal/value"
)

// A Replayer is a [Guard] whose twins get the first attempt's result.
type Replayer[R any] struct {
	guard       *Guard
	typ         *value.Type
	fingerprint string
}

// NewReplayer fails if results of type R cannot be stored whole.
func NewReplayer[R any](g *Guard) (*Replayer[R], error) {
	r, err := newReplayer[R](g)
	if err != nil {
		return nil, fmt.Errorf("dedupe: %w", err)
	}
	return r, nil
}

func newReplayer[R any](g *Guard) (*Replayer[R], error) {
	typ, err := value.Of(reflect.TypeFor[R]())
	if err != nil {
		return nil, fmt.Errorf("%v cannot be stored for replay: %w; use a type made of data", reflect.TypeFor[R](), err)
	}
	return &Replayer[R]{g, typ, typ.Fingerprint()}, nil
}

// Do calls fn, or returns what it returned for a twin. A twin is refused while
// fn runs, and if the result was too large or its type has changed since.
func (r *Replayer[R]) Do(ctx context.Context, s Submission, fn func(context.Context) (R, error)) (R, error) {
	return run(ctx, r.guard, s, r, fn)
}

// run replays nothing if r is nil.
func run[R any](ctx context.Context, g *Guard, s Submission, r *Replayer[R], fn func(context.Context) (R, error)) (none R, _ error) {
	attempt, stored, err := g.Begin(ctx, s)
	switch {
	case err != nil:
		return none, err
	case attempt == nil:
		return r.decode(stored)
	}
	defer attempt.Fail(ctx)
	inner, writes := watch(ctx)
	result, err := fn(inner)
	if err == nil {
		attempt.succeed(ctx, writes, r.encode(result))
	}
	return result, err
}

func (r *Replayer[R]) encode(own R) []byte {
	if r == nil {
		return nil
	}
	result := new(own)                                 // so that only a replayed result moves to the heap
	size, err := value.Size(result, 16*MaxResultBytes) // the encoding is smaller than the value
	if err != nil {
		return nil
	}
	buf := make([]byte, 0, min(len(r.fingerprint)+size, MaxResultBytes))
	data, err := r.typ.Append(append(buf, r.fingerprint...), result)
	if err != nil {
		return nil
	}
	return data
}

func (r *Replayer[R]) decode(stored []byte) (none R, _ error) {
	if r != nil {
		var result R
		if data, ok := strings.CutPrefix(string(stored), r.fingerprint); ok && r.typ.Decode(data, &result) == nil {
			return result, nil
		}
	}
	return none, ErrDuplicate
}
