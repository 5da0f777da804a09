package breaker

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"
)

type circuit struct {
	*gobreaker.TwoStepCircuitBreaker[struct{}]
	trial atomic.Pointer[time.Time] // when the next trial call is due, or nil while the circuit is closed
}

var errIgnored = errors.New("the call says nothing about the service")

func (b *Breaker) newCircuit() *circuit {
	const buckets = 10
	c, config := &circuit{}, b.config
	c.TwoStepCircuitBreaker = gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Interval: config.Window, BucketPeriod: config.Window / buckets, Timeout: config.Open,
		IsExcluded: func(err error) bool { return err == errIgnored }, //nolint:errorlint // it is never wrapped
		ReadyToTrip: func(n gobreaker.Counts) bool {
			calls := int(n.TotalFailures + n.TotalSuccesses)
			return calls >= config.Min && float64(n.TotalFailures)/float64(calls) >= config.Ratio
		},
		OnStateChange: func(_ string, _, to gobreaker.State) {
			switch to {
			case gobreaker.StateOpen:
				c.trial.Store(new(time.Now().Add(config.Open)))
			case gobreaker.StateClosed:
				c.trial.Store(nil)
			case gobreaker.StateHalfOpen:
			}
		},
	})
	return c
}

// A trialCall is the one that a circuit has let through. It may call other methods that share the circuit.
type trialCall struct {
	of    *circuit
	outer *trialCall
	ended atomic.Bool
}

type trialKey struct{}

func trialOf(ctx context.Context) *trialCall {
	t, _ := ctx.Value(trialKey{}).(*trialCall)
	return t
}

func (c *circuit) isTriedBy(ctx context.Context) bool {
	for t := trialOf(ctx); t != nil; t = t.outer {
		if t.of == c && !t.ended.Load() {
			return true
		}
	}
	return false
}
