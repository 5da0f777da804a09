// Package pass is an aspect that does nothing but call the rest of the chain.
package pass

import (
	"context"

	"github.com/weft/weft"
)

// Stage is where the advice runs.
const Stage = weft.StageObserve

// Options are the arguments of //weft:pass.
type Options struct {
	_ struct{} `weft:",repeatable"`
	// N tells the repeats apart.
	N int
}

// Aspect is //weft:pass.
func Aspect[A, R any](m *weft.Method[A, R], _ Options) error {
	m.Around(Stage, func(next weft.Func[A, R]) weft.Func[A, R] {
		return func(ctx context.Context, args A) (R, error) { return next(ctx, args) }
	})
	return nil
}
