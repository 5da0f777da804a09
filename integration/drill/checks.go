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
	nodeCount    = 3
	seededUsers  = 6
	headOffice   = 100             // a department
	recovery     = 2 * time.Second // a timeout, the second until Redis is tried again, and another timeout
	freshness    = time.Second
	loginLimit   = 10
	loginPeriod  = time.Minute
	dedupeWindow = 5 * time.Second
	dedupeLease  = 15 * time.Second
	takeover     = 10 * time.Second // for another node to deliver a receipt
	lockLease    = 5 * time.Second
	lockRenewal  = lockLease / 3
	sweepRate    = time.Second
	slack        = time.Second / 2  // by which a node's timers and background work may lag
	longestCall  = 10 * time.Second // far less than a long fault, and more than the wait for another node's load

	spareGoroutines = 10
	spareHeap       = 4 << 20 // of which full pools of connections take about three
)

// visible holds the ids of the seeded users that each account's scope covers.
var visible = map[string][]int{
	"admin":   {1, 2, 3, 4, 5, 6},
	"auditor": {2, 5, 6},
	"lead":    {3, 4},
	"manager": {3, 4, 5, 6},
	"clerk":   {5},
}

var checks = [...]struct {
	name  string
	judge func(history) verdict
}{
	{"audit", checkAudit}, {"delivery", checkDelivery}, {"dedupe", checkDedupe}, {"jobs", checkJobs}, {"ticks", checkTicks}, {"lock", checkLock},
	{"limit", checkLimit}, {"freshness", checkFreshness}, {"scope", checkScope},
	{"service", checkService}, {"progress", checkProgress}, {"recovery", checkRecovery}, {"levels", checkLevels},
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
	for change, calls := range h.byChange() {
		successes := 0
		for _, c := range calls {
			rows, n := h.Audit[c.ID], len(h.successes(c))
			// A node that stops in doubt records that, and a success may follow.
			inDoubt := n == 1 && len(rows) == 2 && c.failed() && h.touched(span{c.From, c.To + takeover}, c.Node, restarts)
			if successes += n; len(rows) > 1 && !inDoubt || c.wrote() && n == 0 {
				v.fail("%v has the audit rows %+v", c, rows)
			}
		}
		if v.judged += len(h.Commits[change]); successes != len(h.Commits[change]) {
			v.fail("%s was committed at %v and has %d records of success, for %v", change, h.Commits[change], successes, calls)
		}
	}
	return v
}

// checkDelivery wants each record in time. Its cases are those that a killed node had not delivered.
func checkDelivery(h history) (v verdict) {
	for _, c := range h.Calls {
		for _, row := range h.successes(c) {
			if due := h.deliveredBy(c, noAuditTable); c.Kind != sweep && row.Landed > due { // a sweep has no transaction
				v.fail("the record of %v landed at %v, after %v", c, row.Landed, due)
			}
			if slices.ContainsFunc(h.during(span{c.From, row.Landed}, c.Node, crashes), func(f fault) bool { return f.From > c.From }) {
				v.judged++
			}
		}
	}
	return v
}

func checkDedupe(h history) (v verdict) {
	for title, duplicates := range h.byKey(submit) {
		runs, again := inOrder(h.Commits[title]), false
		for i := 1; i < len(runs); i++ {
			again = again || duplicates[0].Keyed || runs[i].From <= runs[i-1].To+dedupeWindow
		}
		if again || len(runs) == 0 && slices.ContainsFunc(duplicates, func(c call) bool { return c.ok() || c.Done }) {
			v.fail("%s ran at %v, for %v", title, runs, duplicates)
		}
		for _, c := range duplicates {
			if c.Keyed && c.Status == http.StatusConflict && !slices.ContainsFunc(duplicates, func(o call) bool { return h.mayBlock(o, c) }) {
				v.fail("%v was refused when no attempt had a lease", c)
			}
		}
		if len(runs) > 0 && len(duplicates) > 1 {
			v.judged++
		}
	}
	return v
}

func checkJobs(h history) (v verdict) {
	for name, welcomes := range h.Welcomes {
		if v.judged++; welcomes != 1 {
			v.fail("%s was added, and welcomed %d times", name, welcomes)
		}
	}
	for _, c := range h.Calls {
		_, added := h.Welcomes[c.Key]
		switch job := (call{ID: jobOf + c.ID}); {
		case c.Kind != hire:
		case c.ok() && !added:
			v.fail("%v added nobody", c)
		case added && (len(h.successes(c)) != 1 || len(h.successes(job)) != 1):
			v.fail("%v has the audit rows %+v, and its job %+v", c, h.Audit[c.ID], h.Audit[job.ID])
		}
	}
	return v
}

// mayBlock reports whether a duplicate may be refused for a call: that left a running record,
// or committed and was kept from storing its response.
func (h history) mayBlock(c, duplicate call) bool {
	if c.Status == http.StatusConflict || c.Replayed {
		return false
	}
	return duplicate.overlaps(span{c.From, h.untilHeard(c.span, c.Node).To + dedupeLease + slack}) ||
		duplicate.Done && h.touched(c.span, c.Node, noNode|noDatabase)
}

// checkTicks wants the runs' ticks to be a period apart, and no run before its tick.
func checkTicks(h history) (v verdict) {
	const clockError = 20 * time.Millisecond
	ticks := slices.SortedFunc(slices.Values(h.Ticks), func(a, b tick) int { return cmp.Compare(a.Due, b.Due) })
	for i, t := range ticks {
		if t.At < t.Due-clockError {
			v.fail("node %d ran the tick of %v at %v", t.Node, t.Due, t.At)
		}
		if i == 0 {
			continue
		}
		last := ticks[i-1]
		forgot := h.touched(span{last.Due, max(last.At, t.At)}, everyNode, storeForgets)
		if v.count(forgot); !forgot && t.Due-last.Due < sweepRate-clockError {
			v.fail("node %d ran the tick of %v, and node %d that of %v", last.Node, last.Due, t.Node, t.Due)
		}
	}
	return v
}

func checkLock(h history) (v verdict) {
	var running []section
	for _, s := range inOrder(h.Sweeps) {
		running = slices.DeleteFunc(running, func(r section) bool { return r.To <= s.From })
		for _, r := range running {
			if both := (span{s.From, min(s.To, r.To)}); !h.mayOverlap(r, both) && !h.mayOverlap(s, both) {
				v.fail("the lock was held at %v, and at %v", r, s)
			}
		}
		v.count(len(running) > 0)
		running = append(running, s)
	}
	return v
}

// mayOverlap reports whether a fault lets a holder's statement run beside another's for a span.
func (h history) mayOverlap(holder section, both span) bool {
	s := span{holder.From, both.To}
	cancellable := !h.touched(s, holder.Node, noNode|noDatabase)
	if faults := h.during(s, holder.Node, noDatabase); faults != nil {
		s.From = min(s.From, faults[0].From) // a link that hangs may have held the statement back
	}
	for _, f := range h.during(s, holder.Node, abandons|storeForgets|noStore|noNode) {
		forgot := f.Effects&storeForgets != 0 && (!cancellable || both.To < f.To+recovery+lockRenewal)
		lapsed := !cancellable && both.From > f.From+lockLease-lockRenewal-slack
		if forgot || lapsed || f.Effects&abandons != 0 {
			return true
		}
	}
	return false
}

func checkLimit(h history) (v verdict) {
	for address, calls := range h.byKey(login) {
		s, counts, admitted := extent(calls), 1, 0
		for node := range nodeCount {
			if h.touched(s, node, noStore) {
				counts++ // it counted alone
			}
		}
		for _, f := range h.during(s, everyNode, noStore) {
			if f.Effects&storeForgets != 0 {
				counts++
			} else if f.Node == everyNode && f.From+recovery < s.From && s.To < f.To-recovery {
				counts-- // Redis counted none
			}
		}
		for _, c := range calls {
			if c.Status == http.StatusUnauthorized && c.To-s.From < loginPeriod {
				admitted++
			}
		}
		if admitted > counts*loginLimit {
			v.fail("%s was admitted %d times in %v, where %d are allowed", address, admitted, s, counts*loginLimit)
		}
		if len(calls) > counts*loginLimit {
			v.count(counts > 1)
		}
	}
	return v
}

// checkFreshness takes the order of a user's versions from the database.
func checkFreshness(h history) (v verdict) {
	renames := h.byKey(rename)
	for key, reads := range h.byKey(read) {
		writes := slices.DeleteFunc(renames[key], func(w call) bool { return h.Commits[w.change()] == nil })
		slices.SortFunc(writes, func(a, b call) int { return cmp.Compare(h.Commits[a.change()][0].To, h.Commits[b.change()][0].To) })
		for _, r := range reads {
			if !r.ok() {
				continue
			}
			next := 1 + slices.IndexFunc(writes, func(w call) bool { return w.Version == r.Version })
			if r.Version > 0 && next == 0 {
				v.fail("%v got version %d, which nobody committed", r, r.Version)
				continue
			}
			v.count(h.touched(r.span, everyNode, noStore))
			if i := slices.IndexFunc(writes[next:], func(w call) bool { return w.To < r.From && h.mustSee(r, w) }); i >= 0 {
				w := writes[next+i]
				v.fail("%v got version %d, %v after version %d by %v", r, r.Version, r.From-w.To, w.Version, w)
			}
		}
	}
	return v
}

// mustSee reports whether a read may no longer get what an earlier write replaced.
func (h history) mustSee(r, w call) bool {
	evicted, heard := h.deliveredBy(w, noStore), h.untilHeard(w.span, w.Node)
	byWriter := w.ok() && (heard == w.span || !h.touched(span{w.To, heard.To}, w.Node, restarts))
	if byWriter {
		evicted = min(evicted, heard.To)
	}
	if slices.ContainsFunc(h.during(r.span, r.Node, storeForgets), func(f fault) bool { return f.From < evicted }) {
		return false
	}
	return byWriter && r.Node == w.Node || r.From > evicted+freshness
}

func checkScope(h history) (v verdict) {
	for _, c := range h.Calls {
		for _, id := range c.Rows {
			if v.judged++; !slices.Contains(visible[c.As], id) && (id <= seededUsers || c.As != "admin") {
				v.fail("%s got user %d from %v", c.As, id, c)
			}
		}
	}
	return v
}

// checkService lets a call fail or wait only for what it cannot do without.
func checkService(h history) (v verdict) {
	for _, c := range h.Calls {
		needs := noNode | noDatabase
		if c.Kind == sweep {
			needs |= noStore
		}
		disturbed := h.touched(c.span, c.Node, needs)
		if v.count(disturbed); c.failed() && !disturbed {
			v.fail("%v failed without a fault of what it needs", c)
		}
		// Another node may hold the row that it writes, and a sweep may have been slowed.
		if c.To-c.From > longestCall && c.Kind != sweep && !h.touched(c.span, everyNode, noNode|noDatabase) {
			v.fail("%v took too long", c)
		}
	}
	for _, f := range h.Faults {
		if f.Unclean && !slices.ContainsFunc(h.Faults, func(o fault) bool { return o != f && f.overlaps(span{o.From, o.To + recovery}) }) {
			v.fail("%v: %v", f, errUnclean)
		}
	}
	return v
}

// checkProgress wants ticks and sweeps to go on while any node can run them.
func checkProgress(h history) (v verdict) {
	var ticks []section
	for _, t := range h.Ticks {
		ticks = append(ticks, section{span{t.At, t.At}, t.Node})
	}
	for what, sections := range map[string][]section{"tick": ticks, "sweep": h.Sweeps} {
		var ended time.Duration
		for _, next := range append(inOrder(sections), section{span: span{From: h.Calm}}) {
			gap := span{ended, next.From}
			if ended = max(ended, next.To); gap.To <= gap.From {
				continue
			}
			free, allowed := gap.From, 2*recovery
			faults := h.during(gap, everyNode, noStore|noNode|noDatabase)
			for _, f := range faults {
				if f.Node == everyNode || f.Effects&noDatabase != 0 { // a node without its database still wins ticks and locks
					free = max(free, f.To)
				}
				allowed += lockLease
			}
			if v.count(faults != nil); gap.To > free+allowed {
				v.fail("there was no %s in %v", what, gap)
			}
		}
	}
	return v
}

func checkRecovery(h history) (v verdict) {
	want := func(happened bool, what string) {
		if v.judged++; !happened {
			v.fail("there was no %s after the last fault", what)
		}
	}
	for node := range nodeCount {
		for _, kind := range []callKind{read, list, rename, submit} {
			want(slices.ContainsFunc(h.Calls, func(c call) bool { return c.Node == node && c.Kind == kind && c.ok() && c.To > h.Calm }),
				fmt.Sprintf("successful %s on node %d", kind, node))
		}
	}
	want(slices.ContainsFunc(h.Ticks, func(t tick) bool { return t.At > h.Calm }), "tick")
	want(slices.ContainsFunc(h.Sweeps, func(s section) bool { return s.From > h.Calm }), "sweep")
	return v
}

func checkLevels(h history) (v verdict) {
	for node, after := range h.After {
		before := h.Before[node]
		v.count(h.touched(span{0, h.Calm}, node, restarts))
		if after.Goroutines > before.Goroutines+spareGoroutines || after.HeapBytes > before.HeapBytes+spareHeap {
			v.fail("node %d went from %v to %v", node, before, after)
		}
	}
	return v
}
