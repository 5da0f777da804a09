package main

import (
	"net/http"
	"slices"
	"testing"
	"time"
)

func ms(from, to time.Duration) span { return span{from * time.Millisecond, to * time.Millisecond} }

func faultOf(effects effect, node int) []fault {
	return []fault{{span: ms(0, 1000), Node: node, Effects: effects}}
}

func wantVerdict(t *testing.T, check func(history) verdict, h history, violations int) {
	t.Helper()
	if v := check(h); len(v.violations) != violations || v.judged+v.weakened == 0 {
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

func TestAuditWantsOneSuccessForEachAnsweredWrite(t *testing.T) {
	with := func(rows ...bool) history {
		return history{Calls: []call{{Kind: rename, ID: "1", Status: http.StatusOK}}, Audit: map[string][]bool{"1": rows}}
	}
	wantVerdict(t, checkAudit, with(true), 0)
	wantVerdict(t, checkAudit, with(), 1)
	wantVerdict(t, checkAudit, with(false), 1)
	wantVerdict(t, checkAudit, with(true, true), 1)
}

func TestTwinsRunAgainOnlyIfRedisForgot(t *testing.T) {
	with := func(rows int, faults []fault) history {
		twin := call{span: ms(10, 20), Kind: submit, Key: "a", Status: http.StatusOK}
		return history{Calls: []call{twin, twin, twin}, Notices: map[string]int{"a": rows}, Faults: faults}
	}
	wantVerdict(t, checkDedupe, with(1, nil), 0)
	wantVerdict(t, checkDedupe, with(2, nil), 1)
	wantVerdict(t, checkDedupe, with(2, faultOf(noRedis|noDatabase, everyNode)), 1)
	wantVerdict(t, checkDedupe, with(2, faultOf(redisForgets, everyNode)), 0)
	wantVerdict(t, checkDedupe, with(3, faultOf(redisForgets, everyNode)), 1)
}

func TestATickMayBeLateButNotRepeated(t *testing.T) {
	with := func(faults []fault, times ...time.Duration) history {
		h := history{Faults: faults}
		for _, at := range times {
			h.Ticks = append(h.Ticks, tick{At: at * time.Millisecond})
		}
		return h
	}
	wantVerdict(t, checkTicks, with(nil, 0, 1700, 2000, 3000), 0)
	wantVerdict(t, checkTicks, with(nil, 0, 1000, 1005, 2000), 1)
	wantVerdict(t, checkTicks, with(faultOf(noRedis, everyNode), 0, 1990, 2000), 0)
	wantVerdict(t, checkTicks, with(faultOf(noRedis, everyNode), 0, 1000, 1005), 1)
	wantVerdict(t, checkTicks, with(faultOf(redisForgets, everyNode), 0, 1000, 1005), 0)
}

func TestLockedSectionsMayNotOverlap(t *testing.T) {
	apart, nested := []section{{ms(0, 30), 0}, {ms(30, 60), 1}}, []section{{ms(0, 90), 0}, {ms(10, 20), 1}, {ms(50, 60), 2}}
	wantVerdict(t, checkLock, history{Sections: apart}, 0)
	wantVerdict(t, checkLock, history{Sections: nested, Faults: faultOf(noRedis, everyNode)}, 2)
	wantVerdict(t, checkLock, history{Sections: nested, Faults: faultOf(redisForgets, everyNode)}, 0)
}

func TestALimitGrowsOnlyByTheNodesWithoutRedis(t *testing.T) {
	with := func(admitted int, faults []fault) history {
		c := call{span: ms(10, 20), Kind: login, Status: http.StatusUnauthorized}
		calls := slices.Repeat([]call{c}, admitted)
		c.Status = http.StatusTooManyRequests
		return history{Calls: append(calls, c), Faults: faults}
	}
	wantVerdict(t, checkLimit, with(10, nil), 0)
	wantVerdict(t, checkLimit, with(11, nil), 1)
	wantVerdict(t, checkLimit, with(20, faultOf(noRedis, 1)), 0)
	wantVerdict(t, checkLimit, with(21, faultOf(noRedis, 1)), 1)
}

func TestAnOldValueIsStaleAfterItsBound(t *testing.T) {
	with := func(node int, at time.Duration, faults []fault) history {
		return history{Faults: faults, Calls: []call{
			{span: ms(0, 10), Kind: rename, Version: 1, Status: http.StatusOK},
			{span: ms(at, at+1), Kind: read, Node: node, Status: http.StatusOK},
		}}
	}
	wantVerdict(t, checkFreshness, with(0, 5, nil), 0)
	wantVerdict(t, checkFreshness, with(0, 11, nil), 1)
	wantVerdict(t, checkFreshness, with(1, 1000, nil), 0)
	wantVerdict(t, checkFreshness, with(1, 1011, nil), 1)
	wantVerdict(t, checkFreshness, with(1, 1011, faultOf(noRedis, 1)), 1)
	wantVerdict(t, checkFreshness, with(1, 1011, faultOf(noRedis, 0)), 0)
	wantVerdict(t, checkFreshness, with(1, 4001, faultOf(noRedis, 0)), 1)
}

func TestARowMayNotCrossAScope(t *testing.T) {
	wantVerdict(t, checkScope, history{Calls: []call{{As: "lead", Rows: []int{3, 4}}}}, 0)
	wantVerdict(t, checkScope, history{Calls: []call{{As: "lead", Rows: []int{3, 5}}}}, 1)
}

func TestEverythingMustWorkAfterAFault(t *testing.T) {
	h := history{Faults: faultOf(noNode, 0), Calls: []call{{span: ms(500, 600)}}}
	wantVerdict(t, checkRecovery, h, 4*nodeCount+1)
	for node := range nodeCount {
		for _, kind := range []callKind{read, list, rename, submit} {
			h.Calls = append(h.Calls, call{span: ms(4000, 4001), Kind: kind, Node: node, Status: http.StatusOK})
		}
	}
	h.Ticks = []tick{{At: 4 * time.Second}}
	wantVerdict(t, checkRecovery, h, 0)
	h.Calls = append(h.Calls, call{span: ms(500, 600), Node: 1}, call{span: ms(3500, 3600), Status: http.StatusServiceUnavailable})
	wantVerdict(t, checkRecovery, h, 2)
}

func TestLevelsMustReturn(t *testing.T) {
	before := slices.Repeat([]level{{20, 1 << 20}}, 3)
	wantVerdict(t, checkLevels, history{Before: before, After: before}, 0)
	wantVerdict(t, checkLevels, history{Before: before, After: []level{{31, 1 << 20}, {20, 6 << 20}, {25, 2 << 20}}}, 2)
}
