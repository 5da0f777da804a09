package weft

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// Reading the clock twice costs half as much as a cache hit. So a method that is
// called more often than sampleEvery has only some of its calls timed, and each
// of those stands for the ones since the last.
const (
	sampleEvery = 100 * time.Microsecond
	maxStride   = 256
	timedFirst  = 1000 // calls, whatever their pace

	latencyBuckets = 28
)

// Traffic is what a method's calls on this node have come to, over all values of
// its type. A launched call counts when it runs.
type Traffic struct {
	// Calls counts those that have begun. Errors includes panics.
	Calls, Errors int64
	// Latency counts calls by duration. Bucket i has those under [LatencyBound](i)
	// that no earlier one has, and the last has the rest. Above 10,000 calls a
	// second it is estimated from a sample, as is Total.
	Latency [latencyBuckets]int64
	Total   time.Duration
}

// LatencyBound returns the upper bound of a bucket of [Traffic]: 2^i microseconds.
func LatencyBound(i int) time.Duration { return time.Microsecond << i }

// Traffic returns the traffic of one of [App.Methods]. It is zero without [WithMetrics].
func (a *App) Traffic(method Info) (t Traffic) {
	m, ok := Lookup[*meter](a, method.FullName())
	if !ok {
		return t
	}
	t.Errors = m.errors.Load() // first, so that they are never more than the calls
	t.Calls, t.Total = m.calls.Load(), time.Duration(m.total.Load())
	for i := range m.latency {
		t.Latency[i] = m.latency[i].Load()
	}
	return t
}

type meter struct {
	calls, errors atomic.Int64
	nextTimed     atomic.Int64 // the number of the call to time next

	epoch     time.Time
	lastTimed atomic.Int64 // the number of the call that was timed last
	lastBegan atomic.Int64 // and when, since the epoch
	total     atomic.Int64
	latency   [latencyBuckets]atomic.Int64
}

func (a *App) meterOf(method Info) *meter {
	return Ensure(a, method.FullName(), &meter{epoch: time.Now()})
}

func metered[A, R any](m *meter, next Func[A, R]) Func[A, R] {
	return func(ctx context.Context, args A) (result R, err error) {
		var weight int64
		var began time.Duration
		if n := m.calls.Add(1); n >= m.nextTimed.Load() {
			weight, began = m.sample(n)
		}
		err = ErrPanicking
		defer func() {
			if err != nil || weight > 0 {
				m.end(weight, began, err)
			}
		}()
		return next(ctx, args)
	}
}

// sample returns how many calls the nth stands for, and the time.
func (m *meter) sample(n int64) (weight int64, now time.Duration) {
	for last := m.lastTimed.Load(); last < n; last = m.lastTimed.Load() {
		if m.lastTimed.CompareAndSwap(last, n) {
			weight = n - last
			break
		}
	}
	now = time.Since(m.epoch)
	if gap := int64(now) - m.lastBegan.Swap(int64(now)); n > timedFirst {
		stride := min(weight*int64(sampleEvery)/max(gap, 1), maxStride)
		m.nextTimed.Store(n + stride/2 + rand.Int64N(stride+1)) // uneven, or it could keep step with a pattern
	}
	return weight, now
}

func (m *meter) end(weight int64, began time.Duration, err error) {
	if err != nil {
		m.errors.Add(1)
	}
	if weight > 0 {
		took := time.Since(m.epoch) - began
		m.latency[min(bits.Len64(uint64(took/time.Microsecond)), latencyBuckets-1)].Add(weight)
		m.total.Add(weight * int64(took))
	}
}
