package weft

import (
	"time"

	"github.com/weft/weft/internal/wiring"
)

// Traffic is what a method's calls on this node have come to, over all values of
// its type. A launched call counts when it runs.
type Traffic struct {
	// Calls counts those that have begun. Errors includes panics.
	Calls, Errors int64
	// Latency counts calls by duration. Bucket i has those under [LatencyBound](i)
	// that no earlier one has, and the last has the rest. Above 10,000 calls a
	// second it is estimated from a sample, as is Total.
	Latency [wiring.LatencyBuckets]int64
	Total   time.Duration
}

// LatencyBound returns the upper bound of a bucket of [Traffic]: 2^i microseconds.
func LatencyBound(i int) time.Duration { return time.Microsecond << i }

// Traffic returns the traffic of one of [App.Methods]. It is zero without [WithMetrics].
func (a *App) Traffic(method Info) (t Traffic) {
	m, ok := Lookup[*wiring.Meter](a, method.FullName())
	if !ok {
		return t
	}
	t.Errors = m.Errors.Load() // first, so that they are never more than the calls
	t.Calls, t.Total = m.Calls.Load(), time.Duration(m.Total.Load())
	for i := range m.Latency {
		t.Latency[i] = m.Latency[i].Load()
	}
	return t
}

func (a *App) meterOf(method Info) *wiring.Meter {
	return Ensure(a, method.FullName(), &wiring.Meter{Epoch: time.Now()})
}
