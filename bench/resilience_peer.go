package main

import (
	"context"
	"time"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/bulkhead"
	"github.com/failsafe-go/failsafe-go/circuitbreaker"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
	"github.com/failsafe-go/failsafe-go/timeout"
)

// failsafeNexter has the policies of a resilient, in the same order.
type failsafeNexter struct{ executor failsafe.Executor[int64] }

func (f failsafeNexter) Next(ctx context.Context, id int64) (int64, error) {
	return f.executor.WithContext(ctx).Get(func() (int64, error) { return id + 1, nil })
}

func failsafeCalls(*rig) (work, error) {
	return nextWork(failsafeNexter{failsafe.With(
		retrypolicy.NewBuilder[int64]().WithMaxAttempts(3).WithBackoff(100*time.Millisecond, 10*time.Second).WithJitterFactor(0.25).Build(),
		circuitbreaker.NewBuilder[int64]().WithFailureRateThreshold(0.5, 20, time.Minute).WithDelay(30*time.Second).Build(),
		bulkhead.New[int64](100),
		timeout.New[int64](time.Second),
	)}), nil
}
