package weft

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/wiring"
)

// Traffic holds the counts and durations of a method's calls on this node, over all values of
// its type. A launched call counts when it runs.
type Traffic struct {
	// Calls counts those that have begun. Errors includes panics.
	Calls, Errors int64
	codes         [len(codes)]int64
	// Latency counts calls by duration. Bucket i has those under [LatencyBound](i)
	// that no earlier one has, and the last has the rest. Above 10,000 calls a
	// second it is estimated from a sample, as is Total.
	Latency [wiring.LatencyBuckets]int64
	Total   time.Duration
}

var codes = [...]Code{Internal, Invalid, Unauthenticated, Forbidden, NotFound, Conflict, TooLarge, RateLimited, Unavailable, Timeout, Canceled}

// ErrorsByCode yields each built-in code with its part of Errors. Any other code counts as [Internal].
func (t Traffic) ErrorsByCode() iter.Seq2[Code, int64] {
	return func(yield func(Code, int64) bool) {
		for i := 0; i < len(codes) && yield(codes[i], t.codes[i]); i++ {
			continue
		}
	}
}

type meter struct {
	wiring.Meter
	codes [len(codes)]atomic.Int64
}

// LatencyBound returns the upper bound of a bucket of [Traffic]: 2^i microseconds.
func LatencyBound(i int) time.Duration { return time.Microsecond << i }

// Traffic returns the traffic of one of [App.Methods]. It is zero without [WithMetrics].
func (a *App) Traffic(method Info) (t Traffic) {
	m, ok := Lookup[*meter](a, method.FullName())
	if !ok {
		return t
	}
	for i := range m.codes { // first, so that they are never more than the calls
		t.codes[i] = m.codes[i].Load()
		t.Errors += t.codes[i]
	}
	t.Calls, t.Total = m.Calls.Load(), time.Duration(m.Total.Load())
	for i := range m.Latency {
		t.Latency[i] = m.Latency[i].Load()
	}
	return t
}

func (a *App) meterOf(method Info) *wiring.Meter {
	m, name := &meter{}, method.FullName()
	m.Epoch, m.Failed = time.Now(), func(ctx context.Context, args any, err error) {
		m.codes[max(slices.Index(codes[:], CodeOf(err)), 0)].Add(1)
		a.Report(ctx, Event{Name: EventFailed, Of: name, Err: err, Args: args})
	}
	return &Ensure(a, name, m).Meter
}
