package retry_test

import (
	"context"
	"testing"
	"time"

	"github.com/weft/weft/breaker"
)

func TestABreakerClosesThoughItsTrialPassesItTwice(t *testing.T) {
	bubble(t, func(r *rig) {
		b, err := breaker.New(r.app, breaker.Config{Name: "hosts", Min: 4, Open: 10 * time.Second})
		r.is(err, nil)
		call := func() error {
			return b.Do(r.ctx, "a", func(ctx context.Context) error { return errOf(r.Call(ctx, "a")) })
		}
		r.fails(errDown)
		for range 4 {
			_ = call()
		}
		r.is(call(), breaker.ErrOpen)
		r.fails(nil)
		time.Sleep(11 * time.Second)
		r.is(call(), nil)
		r.reads("breaker.circuits", "half_open", 0)
	})
}
