package main

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// The bounds, from the manual and from the example's directives.
const (
	nodeCount   = 3
	recovery    = 2 * time.Second // a timeout, the second until Redis is tried again, and another timeout
	freshness   = time.Second
	loginLimit  = 10
	loginPeriod = time.Minute
	twinWindow  = 5 * time.Second
	twinLease   = 15 * time.Second
	sweepRate   = time.Second
	lateness    = sweepRate * 9 / 10 // of a run, without a fault

	spareGoroutines = 10
	spareHeap       = 4 << 20
)

// visible holds the ids of the seeded users that each account's scope covers.
var visible = map[string][]int{
	"admin":   {1, 2, 3, 4, 5, 6},
	"auditor": {2, 5, 6},
	"lead":    {3, 4},
	"manager": {3, 4, 5, 6},
	"clerk":   {5},
}

var checks = []struct {
	name  string
	judge func(history) verdict
}{
	{"audit", checkAudit}, {"dedupe", checkDedupe}, {"ticks", checkTicks}, {"lock", checkLock}, {"limit", checkLimit},
	{"freshness", checkFreshness}, {"scope", checkScope}, {"recovery", checkRecovery}, {"levels", checkLevels},
}

// A verdict counts the cases that were held to the full guarantee, and those for which a fault weakened it.
type verdict struct {
	judged, weakened int
	violations       []string
}

func (v verdict) passed() bool { return v.judged > 0 && len(v.violations) == 0 }

func (v *verdict) count(weakened bool) {
	if weakened {
		v.weakened++
	} else {
		v.judged++
	}
}

func (v *verdict) fail(format string, args ...any) {
	v.violations = append(v.violations, fmt.Sprintf(format, args...))
}

func checkAudit(h history) (v verdict) {
	for _, c := range h.Calls {
		rows := h.Audit[c.ID]
		written := c.ok() && !c.Replayed && (c.Kind == rename || c.Kind == submit)
		if written {
			v.judged++
		}
		if len(rows) > 1 || written && !slices.Equal(rows, []bool{true}) {
			v.fail("%v has %d audit rows, with success %v", c, len(rows), rows)
		}
	}
	return v
}

func checkDedupe(h history) (v verdict) {
	for title, twins := range h.byKey(submit) {
		s, window, allowed := extent(twins), twinWindow, 1
		if twins[0].Keyed {
			window = twinLease
		}
		if s.To-s.From > window {
			allowed++
		}
		for _, f := range h.during(s, everyNode, redisForgets) {
			if f.overlaps(s) {
				allowed++
			}
		}
		for _, c := range twins {
			// An attempt that fails may be retried, though its row may have been committed.
			if c.failed() && h.during(c.span, c.Node, noDatabase) != nil {
				allowed++
			}
		}
		rows := h.Notices[title]
		if rows > allowed || rows == 0 && slices.ContainsFunc(twins, call.ok) {
			v.fail("%d rows, where up to %d are allowed, for %v", rows, allowed, twins)
		}
		if rows > 0 && len(twins) > 1 {
			v.count(allowed > 1)
		}
	}
	return v
}

// checkTicks gives each run the earliest tick that it could be for. Ticks are at
// least the rate apart, so a run for which none has come yet repeats one.
func checkTicks(h history) (v verdict) {
	ticks := slices.SortedFunc(slices.Values(h.Ticks), func(a, b tick) int { return cmp.Compare(a.At, b.At) })
	const clockError = 20 * time.Millisecond
	var due time.Duration
	for i, t := range ticks {
		if i == 0 {
			due = t.At - lateness
			continue
		}
		due += sweepRate
		gap := span{ticks[i-1].At, t.At}
		forgot := h.during(gap, everyNode, redisForgets) != nil
		if v.count(forgot); due > t.At+clockError {
			if !forgot {
				v.fail("node %d ran a tick at %v, after node %d at %v", t.Node, t.At, ticks[i-1].Node, gap.From)
			}
			due = t.At - sweepRate
		}
		if h.during(span{t.At, t.At}, everyNode, noRedis|noNode) == nil {
			due = max(due, t.At-lateness)
		}
	}
	return v
}

func checkLock(h history) (v verdict) {
	sections := slices.SortedFunc(slices.Values(h.Sections), func(a, b section) int { return cmp.Compare(a.From, b.From) })
	var last section // the one that ends latest so far
	for i, s := range sections {
		if i > 0 {
			// A statement runs on in the database when its connection has been cut.
			weakened := h.during(last.span, last.Node, redisForgets|noDatabase) != nil
			if v.count(weakened); s.overlaps(last.span) && !weakened {
				v.fail("node %d held the lock at %v, and node %d at %v", last.Node, last.span, s.Node, s.span)
			}
		}
		if i == 0 || s.To > last.To {
			last = s
		}
	}
	return v
}

func checkLimit(h history) (v verdict) {
	for address, calls := range h.byKey(login) {
		s, allowed, admitted := extent(calls), loginLimit, 0
		for node := range nodeCount {
			if h.during(s, node, noRedis) != nil {
				allowed += loginLimit // it counted alone
			}
		}
		allowed += loginLimit * len(h.during(s, everyNode, redisForgets))
		for _, c := range calls {
			if c.Status == http.StatusUnauthorized && c.To-s.From < loginPeriod {
				admitted++
			}
		}
		if admitted > allowed {
			v.fail("%s was admitted %d times in %v, where %d are allowed", address, admitted, s, allowed)
		}
		if len(calls) > allowed {
			v.count(allowed > loginLimit)
		}
	}
	return v
}

// checkFreshness relies on each user having one writer, whose versions count from 1.
func checkFreshness(h history) (v verdict) {
	renames := h.byKey(rename)
	for key, reads := range h.byKey(read) {
		writes := slices.SortedFunc(slices.Values(renames[key]), func(a, b call) int { return cmp.Compare(a.Version, b.Version) })
		for _, r := range reads {
			if !r.ok() || len(writes) == 0 {
				continue
			}
			if r.Version > len(writes) {
				v.fail("%v got version %d, which nobody wrote", r, r.Version)
				continue
			}
			if r.Version > 0 && writes[r.Version-1].Status == 0 {
				continue // a write without an answer may have landed at any time
			}
			forgot := h.during(r.span, r.Node, redisForgets) != nil
			v.count(forgot)
			for _, w := range writes[r.Version:] {
				if forgot || w.From > r.From {
					break
				}
				if w.ok() && r.From > h.seenBy(w, r.Node) {
					v.fail("%v got version %d, %v after version %d by %v", r, r.Version, r.From-w.To, w.Version, w)
					break
				}
			}
		}
	}
	return v
}

// seenBy returns when a node must have stopped serving what a write replaced.
func (h history) seenBy(w call, node int) time.Duration {
	if node == w.Node {
		return w.To
	}
	evicted := w.To
	for _, f := range h.during(w.span, w.Node, noRedis) {
		evicted = max(evicted, f.To+recovery)
	}
	return evicted + freshness
}

func checkScope(h history) (v verdict) {
	for _, c := range h.Calls {
		for _, id := range c.Rows {
			if v.judged++; !slices.Contains(visible[c.As], id) {
				v.fail("%s got user %d from %v", c.As, id, c)
			}
		}
	}
	return v
}

func checkRecovery(h history) (v verdict) {
	if len(h.Faults) == 0 {
		return v
	}
	calm := h.Faults[len(h.Faults)-1].To + recovery
	for _, c := range h.Calls {
		disturbed := h.during(c.span, c.Node, noRedis|noDatabase|noNode) != nil
		if v.count(disturbed); c.failed() && !disturbed {
			v.fail("%v failed without a fault", c)
		}
	}
	for node := range nodeCount {
		for _, kind := range []callKind{read, list, rename, submit} {
			if !slices.ContainsFunc(h.Calls, func(c call) bool { return c.Node == node && c.Kind == kind && c.ok() && c.From > calm }) {
				v.fail("no %s succeeded on node %d after the last fault", kind, node)
			}
		}
	}
	if !slices.ContainsFunc(h.Ticks, func(t tick) bool { return t.At > calm && !t.Skipped }) {
		v.fail("the job did not run after the last fault")
	}
	return v
}

func checkLevels(h history) (v verdict) {
	for node, after := range h.After {
		before := h.Before[node]
		if v.judged++; after.Goroutines > before.Goroutines+spareGoroutines || after.HeapBytes > before.HeapBytes+spareHeap {
			v.fail("node %d went from %+v to %+v", node, before, after)
		}
	}
	return v
}
