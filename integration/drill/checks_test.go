package main

import (
	"net/http"
	"slices"
	"testing"
	"time"
)

func ms(from, to time.Duration) span { return span{from * time.Millisecond, to * time.Millisecond} }

// befell returns a hazard's fault, which is node 0's if it is one node's.
func befell(h hazard, from, to time.Duration) fault {
	f := fault{span: ms(from, to), Name: h.name, Effects: h.effects}
	if !h.oneNode {
		f.Node = everyNode
	}
	return f
}

func wantVerdict(t *testing.T, check func(history) verdict, h history, violations int) {
	t.Helper()
	if v := check(h); len(v.violations) != violations || v.judged+v.weakened+violations == 0 {
		t.Errorf("got %+v, want %d violations", v, violations)
	}
}

func TestACheckWithNothingToJudgeFails(t *testing.T) {
	for _, c := range checks {
		if c.judge(history{}).passed() {
			t.Error(c.name, "passed")
		}
	}
}

// aWrite is a rename that was committed so many times.
func aWrite(status, commits int, rows ...auditRow) history {
	c := call{span: ms(0, 10), Kind: rename, ID: "1", Status: status}
	return history{Calls: []call{c}, Commits: map[string][]section{c.change(): make([]section, commits)}, Audit: map[string][]auditRow{"1": rows}}
}

const ok, lost = http.StatusOK, 0

func TestAuditWantsOneSuccessForEachCommit(t *testing.T) {
	success := auditRow{Success: true}
	wantVerdict(t, checkAudit, aWrite(ok, 1, success), 0)
	wantVerdict(t, checkAudit, aWrite(lost, 1, success), 0)
	wantVerdict(t, checkAudit, aWrite(ok, 1), 2)
	wantVerdict(t, checkAudit, aWrite(lost, 1), 1)
	wantVerdict(t, checkAudit, aWrite(lost, 1, auditRow{}), 1)
	wantVerdict(t, checkAudit, aWrite(lost, 0, success), 1)
	wantVerdict(t, checkAudit, aWrite(lost, 1, auditRow{}, success), 1)
	wantVerdict(t, checkAudit, aWrite(ok, 1, success, success), 2)
}

func TestARecordLandsInTimeWithoutItsNode(t *testing.T) {
	with := func(landed time.Duration, faults ...fault) history {
		h := aWrite(lost, 1, auditRow{true, landed * time.Millisecond})
		h.Faults = append([]fault{befell(wiped, 5, 30_000)}, faults...)
		return h
	}
	wantVerdict(t, checkDelivery, with(10_000), 0)
	wantVerdict(t, checkDelivery, with(10_011), 1)
	wantVerdict(t, checkDelivery, with(10_011, befell(redisDown, 1000, 5000)), 1)
	wantVerdict(t, checkDelivery, with(15_000, befell(auditLocked, 1000, 5000)), 0)
	wantVerdict(t, checkDelivery, with(15_001, befell(databaseDown, 1000, 5000)), 1)
	if checkDelivery(with(4)).passed() {
		t.Error("a record that was delivered before the kill counted as a case")
	}
}

func TestNoFaultLetsDuplicatesRunAgain(t *testing.T) {
	with := func(keyed bool, again time.Duration, faults ...fault) history {
		return history{
			Calls: []call{
				{span: ms(0, 1000), Kind: submit, Key: "a", Keyed: keyed},
				{span: ms(again, again+10), Kind: submit, Key: "a", Keyed: keyed, Status: ok, Node: 1},
			},
			Commits: map[string][]section{"a": {{ms(0, 1000), 0}, {ms(again, again+10), 1}}},
			Faults:  faults,
		}
	}
	wantVerdict(t, checkDedupe, with(false, 5900), 1)
	wantVerdict(t, checkDedupe, with(false, 6100), 0)
	for _, h := range layouts[0].hazards {
		wantVerdict(t, checkDedupe, with(true, 60_000, befell(h, 500, 18_000)), 1)
	}
}

func TestADeadAttemptBlocksDuplicatesOnlyForItsLeaseUnlessItCommitted(t *testing.T) {
	with := func(refused time.Duration, done bool, commits int) history {
		return history{Faults: []fault{befell(killed, 400, 1500)}, Commits: map[string][]section{"a": make([]section, commits)}, Calls: []call{
			{span: ms(0, 500), Kind: submit, Key: "a", Keyed: true},
			{span: ms(refused, refused+1), Kind: submit, Key: "a", Keyed: true, Node: 1, Status: http.StatusConflict, Done: done},
		}}
	}
	wantVerdict(t, checkDedupe, with(15_000, false, 1), 0)
	wantVerdict(t, checkDedupe, with(16_100, false, 1), 1)
	wantVerdict(t, checkDedupe, with(16_100, true, 1), 0)
	wantVerdict(t, checkDedupe, with(16_100, true, 0), 1)
}

func TestEachAddedUserIsWelcomedOnce(t *testing.T) {
	calls := []call{{ID: "1", Kind: hire, Key: "a", Status: 200}, {ID: "2", Kind: hire, Key: "unanswered"}}
	recorded := func(job ...auditRow) history {
		return history{Calls: calls, Welcomes: map[string]int{"a": 1}, Audit: map[string][]auditRow{"1": {{Success: true}}, jobOf + "1": job}}
	}
	wantVerdict(t, checkJobs, recorded(auditRow{}, auditRow{Success: true}), 0)
	wantVerdict(t, checkJobs, recorded(auditRow{}), 1)
	wantVerdict(t, checkJobs, recorded(auditRow{Success: true}, auditRow{Success: true}), 1)
	wantVerdict(t, checkJobs, history{Calls: calls, Welcomes: map[string]int{"b": 0, "c": 2, "nobody": -1}}, 4)
}

func ticksAt(times ...time.Duration) (ticks []tick) {
	for _, at := range times {
		ticks = append(ticks, tick{At: at * time.Millisecond, Due: at * time.Millisecond})
	}
	return ticks
}

func TestATickMayBeLateButNotRepeated(t *testing.T) {
	with := func(ticks []tick, faults ...fault) history { return history{Ticks: ticks, Faults: faults} }
	wantVerdict(t, checkTicks, with(append(ticksAt(0, 2000, 3000), tick{Due: time.Second, At: 2500 * time.Millisecond})), 0)
	wantVerdict(t, checkTicks, with(append(ticksAt(0, 1000), tick{Due: time.Second, At: 2500 * time.Millisecond})), 1)
	wantVerdict(t, checkTicks, with(append(ticksAt(0), tick{Due: time.Second, At: 900 * time.Millisecond})), 1)
	wantVerdict(t, checkTicks, with(ticksAt(0, 1000, 1005), befell(redisHung, 0, 1000)), 1)
	wantVerdict(t, checkTicks, with(ticksAt(0, 1000, 1005), befell(failedOver, 0, 1000)), 0)
	wantVerdict(t, checkTicks, with(ticksAt(0, 1000, 1600), befell(frozen, 1100, 1500)), 1)
}

func TestLockedSectionsOverlapOnlyWithinTheBounds(t *testing.T) {
	with := func(second span, faults ...fault) history {
		return history{Sweeps: []section{{ms(0, 8000), 0}, {second, 1}}, Faults: faults}
	}
	early, late := ms(3000, 3030), ms(7000, 7030)
	wantVerdict(t, checkLock, with(ms(8000, 8030)), 0)
	wantVerdict(t, checkLock, with(late), 1)
	wantVerdict(t, checkLock, with(late, befell(redisCut, 1000, 18_000)), 1)
	wantVerdict(t, checkLock, with(late, befell(databaseLinkHung, 1000, 18_000)), 1)
	wantVerdict(t, checkLock, with(late, befell(redisCut, 1000, 18_000), befell(databaseLinkHung, 2000, 7000)), 0)
	wantVerdict(t, checkLock, with(early, befell(databaseLinkHung, -18_000, 0), befell(redisCut, -17_000, -13_000)), 0)
	wantVerdict(t, checkLock, with(early, befell(databaseCut, 1000, 2000)), 0)
	wantVerdict(t, checkLock, with(early, befell(frozen, 1000, 18_000)), 1)
	wantVerdict(t, checkLock, with(late, befell(frozen, 1000, 18_000)), 0)
	wantVerdict(t, checkLock, with(early, befell(failedOver, 1000, 2000)), 0)
	wantVerdict(t, checkLock, with(late, befell(failedOver, 1000, 2000)), 1)
}

func TestALimitGrowsOnlyByTheNodesWithoutRedis(t *testing.T) {
	for _, c := range []struct {
		allowed int
		faults  []fault
	}{
		{10, nil},
		{20, []fault{befell(redisCut, 4000, 6000)}},
		{30, []fault{befell(redisDown, 0, 18_000)}},
		{40, []fault{befell(redisDown, 0, 5005)}},
		{50, []fault{befell(failedOver, 0, 5005)}},
	} {
		for over := range 2 {
			admitted := call{span: ms(5000, 5010), Kind: login, Status: http.StatusUnauthorized}
			refused := call{span: admitted.span, Kind: login, Status: http.StatusTooManyRequests}
			wantVerdict(t, checkLimit, history{Calls: append(slices.Repeat([]call{admitted}, c.allowed+over), refused), Faults: c.faults}, over)
		}
	}
}

func TestAnOldValueIsStaleAfterItsBound(t *testing.T) {
	with := func(writer, reader int, at time.Duration, faults ...fault) history {
		h := aWrite(ok, 1)
		h.Calls[0].Node, h.Calls[0].Version, h.Faults = writer, 1, faults
		h.Commits = map[string][]section{h.Calls[0].change(): {{}}}
		h.Calls = append(h.Calls, call{span: ms(at, at+1), Kind: read, Node: reader, Status: ok})
		return h
	}
	unanswered := func(h history) history { h.Calls[0].Status = lost; return h }
	cut := befell(redisCut, 0, 18_000)
	wantVerdict(t, checkFreshness, with(0, 0, 5), 0)
	wantVerdict(t, checkFreshness, with(0, 0, 11), 1)
	wantVerdict(t, checkFreshness, with(0, 1, 1000), 0)
	wantVerdict(t, checkFreshness, with(0, 1, 1011), 1)
	wantVerdict(t, checkFreshness, with(1, 0, 1011, cut), 1)
	wantVerdict(t, checkFreshness, with(0, 0, 11, cut), 1)
	wantVerdict(t, checkFreshness, with(0, 1, 11_000, cut), 0)
	wantVerdict(t, checkFreshness, with(0, 1, 11_011, cut), 1)
	wantVerdict(t, checkFreshness, with(0, 1, 11_011, cut, befell(killed, 1000, 19_000)), 1)
	wantVerdict(t, checkFreshness, with(0, 1, 21_000, befell(redisDown, 0, 18_000)), 0)
	wantVerdict(t, checkFreshness, with(0, 1, 21_001, befell(redisDown, 0, 18_000)), 1)
	wantVerdict(t, checkFreshness, unanswered(with(0, 1, 11_000, befell(wiped, 5, 19_000))), 0)
	wantVerdict(t, checkFreshness, unanswered(with(0, 1, 11_011, befell(wiped, 5, 19_000))), 1)
	wantVerdict(t, checkFreshness, with(0, 1, 3000, befell(killed, 1000, 2000)), 1)
	wantVerdict(t, checkFreshness, with(0, 0, 2900, befell(failedOver, 0, 1000)), 0)
	wantVerdict(t, checkFreshness, with(0, 0, 3001, befell(failedOver, 0, 1000)), 1)
	wantVerdict(t, checkFreshness, with(0, 1, 2900, befell(failedOver, 500, 1000)), 1)
}

func TestARowMayNotCrossAScope(t *testing.T) {
	wantVerdict(t, checkScope, history{Calls: []call{{As: "lead", Rows: []int{3, 4}}}}, 0)
	wantVerdict(t, checkScope, history{Calls: []call{{As: "lead", Rows: []int{3, 5}}}}, 1)
}

func TestACallFailsOrWaitsOnlyForWhatItNeeds(t *testing.T) {
	with := func(c call, h hazard) history {
		return history{Calls: []call{c}, Faults: []fault{befell(h, 0, 18_000)}}
	}
	wantVerdict(t, checkService, with(call{span: ms(10, 20), Kind: sweep}, redisDown), 0)
	wantVerdict(t, checkService, with(call{span: ms(10, 20), Kind: submit}, redisDown), 1)
	wantVerdict(t, checkService, with(call{span: ms(10, 20), Kind: read}, redisDown), 1)
	wantVerdict(t, checkService, with(call{span: ms(10, 20), Kind: read}, databaseCut), 0)
	wantVerdict(t, checkService, with(call{span: ms(10, 20), Kind: read, Node: 1}, databaseCut), 1)
	wantVerdict(t, checkService, with(call{span: ms(20_001, 20_002), Kind: read}, databaseCut), 1)
	wantVerdict(t, checkService, with(call{span: ms(10, 18_000), Kind: read, Status: http.StatusOK}, redisHung), 1)
	wantVerdict(t, checkService, with(call{span: ms(10, 18_000), Kind: read, Status: http.StatusOK}, frozen), 0)
}

func TestANodeStopsCleanlyUnlessSomethingElseFails(t *testing.T) {
	stop := befell(restarted, 1000, 2000)
	stop.Unclean = true
	calls := []call{{Status: http.StatusOK}}
	wantVerdict(t, checkService, history{Calls: calls, Faults: []fault{stop}}, 1)
	wantVerdict(t, checkService, history{Calls: calls, Faults: []fault{befell(redisDown, 0, 1500), stop}}, 0)
}

func TestTicksAndSweepsGoOnWhileANodeCanRunThem(t *testing.T) {
	with := func(next time.Duration, faults ...fault) history {
		return history{Ticks: ticksAt(0, next), Sweeps: []section{{span: ms(0, 30)}, {span: ms(next, next+30)}}, Faults: faults}
	}
	wantVerdict(t, checkProgress, with(1000), 0)
	wantVerdict(t, checkProgress, with(5000), 2)
	wantVerdict(t, checkProgress, with(5000, befell(frozen, 10, 18_000)), 0)
	wantVerdict(t, checkProgress, with(18_000, befell(frozen, 10, 18_000)), 2)
	wantVerdict(t, checkProgress, with(23_000, befell(redisHung, 10, 18_000)), 0)
	wantVerdict(t, checkProgress, with(28_000, befell(redisHung, 10, 18_000)), 2)
	wantVerdict(t, checkProgress, history{Ticks: ticksAt(1000), Sweeps: []section{{span: ms(5000, 5030)}}, Calm: 6 * time.Second}, 2)
}

func TestEverythingMustWorkAfterTheLastFault(t *testing.T) {
	h := history{Ticks: ticksAt(4000), Sweeps: []section{{span: ms(4000, 4030)}}, Calm: 3 * time.Second}
	for node := range nodeCount {
		for _, kind := range []callKind{read, list, rename, submit} {
			h.Calls = append(h.Calls, call{span: ms(4000, 4001), Kind: kind, Node: node, Status: http.StatusOK})
		}
	}
	wantVerdict(t, checkRecovery, h, 0)
	h.Calm = 5 * time.Second
	wantVerdict(t, checkRecovery, h, 4*nodeCount+2)
}

func TestLevelsMustReturnOnANodeThatWasNeverRestarted(t *testing.T) {
	before := slices.Repeat([]level{{20, 1 << 20}}, 3)
	wantVerdict(t, checkLevels, history{Before: before, After: before}, 0)
	wantVerdict(t, checkLevels, history{Before: before, After: []level{{31, 1 << 20}, {20, 7 << 20}, {25, 2 << 20}}}, 2)
	if checkLevels(history{Before: before[:1], After: before[:1], Faults: []fault{befell(killed, 0, 1000)}, Calm: time.Minute}).passed() {
		t.Error("a node that was restarted counted as a case")
	}
}
