// Package breaker lets callers bypass a failed store, so that each does not
// wait for its own timeout.
package breaker

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"
)

// rest is how long calls bypass a failed store, before one tries it again.
const rest = time.Second

// A Breaker knows whether one store is worth trying.
type Breaker struct {
	// Logger is asked each time, as weft.WithLogger may follow the store's option.
	Logger func() *slog.Logger
	// Failed and Recovered are logged when the state changes.
	Failed, Recovered string

	restUntil atomic.Pointer[time.Time] // nil while the store is up
}

// Up reports whether to try the store. After a rest it lets one caller through.
func (b *Breaker) Up() bool {
	until := b.restUntil.Load()
	return until == nil || time.Until(*until) <= 0 && b.restUntil.CompareAndSwap(until, new(time.Now().Add(rest)))
}

// Note records how a call to the store went, and reports whether it succeeded.
func (b *Breaker) Note(ctx context.Context, err error) bool {
	switch {
	case err == nil:
		if b.restUntil.Load() != nil && b.restUntil.Swap(nil) != nil {
			b.Logger().InfoContext(ctx, b.Recovered)
		}
	case ctx.Err() == nil: // or else the caller is at fault
		if b.restUntil.Swap(new(time.Now().Add(rest))) == nil {
			b.Logger().WarnContext(ctx, b.Failed, "error", err)
		}
	}
	return err == nil
}
