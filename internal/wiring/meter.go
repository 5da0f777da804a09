package wiring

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
)

// LatencyBuckets is how many powers of two, in microseconds, a [Meter] tells apart.
const LatencyBuckets = 28

// A Meter counts and times one method's calls.
type Meter struct {
	Calls     atomic.Int64
	nextTimed atomic.Int64 // the number of the call to time next

	Failed    func(ctx context.Context, args any, err error) // counts an error
	Epoch     time.Time
	lastTimed atomic.Int64 // the number of the call that was timed last
	lastBegan atomic.Int64 // and when, since the epoch
	Total     atomic.Int64
	Latency   [LatencyBuckets]atomic.Int64
}

// A sample is a call that has begun.
type sample struct {
	weight int64 // how many calls its time stands for, if it is timed
	began  time.Duration
}

func (m *Meter) time(n int64) (s sample) {
	for last := m.lastTimed.Load(); last < n; last = m.lastTimed.Load() {
		if m.lastTimed.CompareAndSwap(last, n) {
			s.weight = n - last
			break
		}
	}
	s.began = time.Since(m.Epoch)
	if gap := int64(s.began) - m.lastBegan.Swap(int64(s.began)); n > timedFirst {
		stride := min(s.weight*int64(sampleEvery)/max(gap, 1), maxStride)
		m.nextTimed.Store(n + stride/2 + rand.Int64N(stride+1)) // uneven, or it could keep step with a pattern
	}
	return s
}

func (m *Meter) end(s sample) {
	took := time.Since(m.Epoch) - s.began
	m.Latency[min(bits.Len64(uint64(took/time.Microsecond)), LatencyBuckets-1)].Add(s.weight)
	m.Total.Add(s.weight * int64(took))
}
