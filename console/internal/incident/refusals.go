package incident

import (
	"cmp"
	"net/netip"
	"slices"
	"sync"
	"time"
)

const (
	keptRefusals = 20 // for each guard
	keptCallers  = 32
	forgetAfter  = time.Hour // without a refusal
)

// A Guard is a limit, a dedupe guard, or a method's auth or scope.
type Guard struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Refusals are those of one guard.
type Refusals struct {
	Guard
	Frequent []Caller `json:"frequent"` // the most refused first
	Recent   []Call   `json:"recent"`   // the latest first
}

// A Caller is a user or, if nobody was logged in, an address.
type Caller struct {
	// Count is never too high. It is too low if the caller was forgotten in between.
	Count int64 `json:"count"`
	Last  Call  `json:"last"`

	rank int64
}

type identity struct {
	user, tenant string
	addr         netip.Addr
}

func (c *Call) identity() identity {
	if c.User != "" {
		return identity{user: c.User, tenant: c.Tenant}
	}
	return identity{tenant: c.Tenant, addr: c.Addr}
}

type refusals struct {
	mu      sync.Mutex
	recent  []Call
	callers []Caller
}

// add counts by the Space-Saving algorithm: a new caller takes the place and the rank of the
// lowest. So a crowd cannot push out one who has more than a keptCallers-th of the refusals.
func (r *refusals) add(c Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recent = push(r.recent, c, keptRefusals)
	r.forget(c.Time)
	who, lowest := c.identity(), 0
	for i := range r.callers {
		known := &r.callers[i]
		if known.Last.identity() == who {
			*known = Caller{known.Count + 1, c, known.rank + 1}
			return
		}
		if known.rank < r.callers[lowest].rank {
			lowest = i
		}
	}
	if len(r.callers) < keptCallers {
		r.callers = append(r.callers, Caller{1, c, 1})
	} else {
		r.callers[lowest] = Caller{1, c, r.callers[lowest].rank + 1}
	}
}

func (r *refusals) forget(now time.Time) {
	r.callers = slices.DeleteFunc(r.callers, func(c Caller) bool { return now.Sub(c.Last.Time) >= forgetAfter })
}

// Refusals returns those of each guard that has any.
func (l *Log) Refusals() (all []Refusals) {
	for guard, entry := range l.guards.Range {
		r := entry.(*refusals)
		r.mu.Lock()
		r.forget(time.Now())
		all = append(all, Refusals{guard.(Guard), slices.Clone(r.callers), slices.Clone(r.recent)})
		r.mu.Unlock()
	}
	return all
}

// Sum adds up one guard's refusals in the lists of several nodes.
func Sum(guard Guard, all []Refusals) Refusals {
	sum, places := Refusals{guard, []Caller{}, []Call{}}, map[identity]int{}
	for _, r := range all {
		if r.Guard != guard {
			continue
		}
		sum.Recent = latest(append(sum.Recent, r.Recent...))
		sum.Recent = sum.Recent[:min(len(sum.Recent), keptRefusals)]
		for _, c := range r.Frequent {
			i, known := places[c.Last.identity()]
			if !known {
				places[c.Last.identity()], sum.Frequent = len(sum.Frequent), append(sum.Frequent, c)
			} else if sum.Frequent[i].Count += c.Count; c.Last.Time.After(sum.Frequent[i].Last.Time) {
				sum.Frequent[i].Last = c.Last
			}
		}
	}
	slices.SortStableFunc(sum.Frequent, func(a, b Caller) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), b.Last.Time.Compare(a.Last.Time))
	})
	return sum
}
