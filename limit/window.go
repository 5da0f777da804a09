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
	newest       group         // apart, as most windows have no other
	closes       time.Duration // when newest takes no more calls
	older        []group       // oldest first
	total, limit int32         // limit is that of the last call that was admitted
	refusedRoom  int32         // see [Charge.room]
	blockedUntil time.Duration // it was refused, and would be until then
}

// room is the most that may have been used, for the call to be admitted.
func (c Charge) room() int32 { return int32(c.Count - c.Cost) }

type group struct {
	expires time.Duration
	calls   int32
}

// reset returns when the oldest call stops counting.
func (w *window) reset() time.Duration {
	if len(w.older) > 0 {
		return w.older[0].expires
	}
	return w.newest.expires
}

func (w *window) expire(now time.Duration) {
	if w.reset() <= now {
		w.drop(now)
	}
}

func (w *window) drop(now time.Duration) {
	if w.newest.expires <= now {
		w.newest, w.closes, w.older, w.total = group{}, 0, w.older[:0], 0
	}
	n := 0
	for ; n < len(w.older) && w.older[n].expires <= now; n++ {
		w.total -= w.older[n].calls
	}
	w.older = slices.Delete(w.older, 0, n)
}

// add counts a call. now may be a little old, since it is read before the lock is taken.
func (w *window) add(c Charge, now, per time.Duration) {
	if now >= w.closes {
		if w.newest.calls > 0 {
			w.older = append(w.older, w.newest)
		}
		w.newest.calls, w.closes = 0, now+per/slicesPerWindow
	}
	w.newest.expires = max(w.newest.expires, now+per)
	cost := min(int32(c.Cost), math.MaxInt32-w.total) // a store may have admitted more than this node has forgotten
	w.newest.calls, w.total, w.limit = w.newest.calls+cost, w.total+cost, int32(c.Count)
}

// freed returns when no more than room is used.
func (w *window) freed(room int32) time.Duration {
	used := w.total
	for _, g := range w.older {
		if used -= g.calls; used <= room {
			return g.expires
		}
	}
	return w.newest.expires
}

func (w *window) take(c Charge, now, per time.Duration) Decision {
	if w.expire(now); w.total > c.room() {
		w.blockedUntil, w.refusedRoom = w.freed(c.room()), c.room()
		return Decision{Reset: w.blockedUntil - now}
	}
	w.add(c, now, per)
	return Decision{Allowed: true, Remaining: int(w.limit - w.total), Reset: w.reset() - now}
}

// maxPriority is the priority of a window whose client is being refused.
const maxPriority = math.MaxInt64

// priority ranks windows for keeping: by their calls, and above those the ones that
// are used up. By its share of the limit, a large global count would be the
// first to go in a flood of keys.
func (w *window) priority(now time.Duration) int64 {
	if w.blockedUntil > now {
		return maxPriority
	}
	if w.expire(now); w.total > 0 && w.total >= w.limit {
		return math.MaxInt32 + int64(w.total)
	}
	return int64(w.total)
}
