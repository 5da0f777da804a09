package figures

import (
	"time"

	"github.com/weft/weft"
)

// combine adds b's counts to a's, or with the sign -1 takes them away.
func combine(a, b weft.Traffic, sign int64) weft.Traffic {
	a.Calls += sign * b.Calls
	a.Total += time.Duration(sign) * b.Total
	a.Errors += sign * b.Errors
	for i, n := range b.Latency {
		a.Latency[i] += sign * n
	}
	return a
}

func timed(t weft.Traffic) (calls int64) {
	for _, n := range t.Latency {
		calls += n
	}
	return calls
}

// Mean is in seconds, and 0 without any calls.
func Mean(t weft.Traffic) float64 { return t.Total.Seconds() / float64(max(timed(t), 1)) }

// Quantile is like [Mean]. It takes calls to be spread evenly in their bucket.
func Quantile(t weft.Traffic, q float64) float64 {
	rank, low := q*float64(timed(t)), 0.0
	for i, n := range t.Latency {
		high := weft.LatencyBound(i).Seconds()
		if n > 0 && rank <= float64(n) {
			return low + (high-low)*rank/float64(n)
		}
		rank, low = rank-float64(n), high
	}
	return 0
}
