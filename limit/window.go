package limit

import (
	"math"
	"slices"
	"time"
)

// slicesPerWindow is how finely a window is cut. To admit no more than count in any span
// needs the time of every call. Instead the calls of one slice of time all count
// from the last of them, which errs only towards refusing, in bounded memory.
const slicesPerWindow = 16

// A window holds the calls that still count for one key. Times are since the
// engine's epoch.
type window struct {
	groups       []group // oldest first
	total, limit int32
	blockedUntil time.Duration // it was refused, and would be until then
}

type group struct {
	expires time.Duration
	calls   int32
}

func (w *window) expire(now time.Duration) {
	n := 0
	for ; n < len(w.groups) && w.groups[n].expires <= now; n++ {
		w.total -= w.groups[n].calls
	}
	if n > 0 {
		w.groups = slices.Delete(w.groups, 0, n)
	}
}

func (w *window) add(now, per time.Duration) {
	w.total++
	expires, slice := now+per, per/slicesPerWindow
	if n := len(w.groups); n > 0 {
		// now may be a little old: it is read before the lock is taken.
		if last := &w.groups[n-1]; expires-expires%slice <= last.expires {
			last.expires, last.calls = max(last.expires, expires), last.calls+1
			return
		}
	}
	w.groups = append(w.groups, group{expires, 1})
}

func (w *window) take(now, per time.Duration) Decision {
	w.expire(now)
	allowed := w.total < w.limit
	if allowed {
		w.add(now, per)
	} else {
		w.blockedUntil = w.groups[0].expires
	}
	return Decision{Allowed: allowed, Remaining: int(max(w.limit-w.total, 0)), Reset: w.groups[0].expires - now}
}

// precious is the worth of a window whose client is being refused.
const precious = math.MaxInt64

// worth ranks windows for keeping: by their calls, and above those the ones that
// are used up. By its share of the limit, a large global count would be the
// first to go in a flood of keys.
func (w *window) worth(now time.Duration) int64 {
	if w.blockedUntil > now {
		return precious
	}
	if w.expire(now); w.total >= w.limit {
		return math.MaxInt32 + int64(w.total)
	}
	return int64(w.total)
}
