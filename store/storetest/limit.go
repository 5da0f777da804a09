package storetest

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
)

// Limit checks what every store must do for the limits of one App.
func Limit(t *testing.T, store weft.Option) { t.Helper(); limitTests.run(t, store, oneNode) }

// SharedLimit runs the tests of [Limit] with their calls spread over two nodes.
func SharedLimit(t *testing.T, store weft.Option) { t.Helper(); limitTests.run(t, store, twoNodes) }

var limitTests = suite{
	"CrowdGetsExactlyCount":        crowdGetsCount,
	"DecisionsCountDown":           decisionsCountDown,
	"ACostIsTakenWholeOrNotAtAll":  costIsWhole,
	"AnotherCountKeepsWhatWasUsed": countChanges,
	"CountsAreKeptApart":           countsApart,
	"NoSpanHoldsMoreThanCount":     noSpanHoldsMore,
}

// limiters are one rule on each node.
type limiters []*limit.Limiter

func (f *fleet) limiters(rule limit.Rule) (ls limiters) {
	f.Helper()
	for _, app := range slices.Compact([]*weft.App{f.a, f.b}) {
		l, err := limit.New(app, rule)
		f.must(err)
		ls = append(ls, l)
	}
	return ls
}

// admitted makes n calls at once, and returns how many passed.
func (ls limiters) admitted(ctx context.Context, f *fleet, n int, key string) int {
	var passed atomic.Int64
	together(n, func(i int) {
		if _, err := ls[i%len(ls)].Allow(ctx, key); err == nil {
			passed.Add(1)
		} else if !errors.Is(err, limit.ErrExceeded) {
			f.Error(err)
		}
	})
	return int(passed.Load())
}

func crowdGetsCount(f *fleet) {
	ls := f.limiters(limit.Rule{Name: "r", Count: 37, Per: time.Hour})
	together(8, func(i int) {
		equal(f, "calls admitted", ls.admitted(f.Context(), f, 100, strconv.Itoa(i)), 37)
	})
}

func decisionsCountDown(f *fleet) {
	for _, per := range []time.Duration{time.Hour, 10 * 365 * 24 * time.Hour} {
		ls, began := f.limiters(limit.Rule{Name: "r", Count: 3, Per: per}), time.Now()
		for i := range 6 {
			d, err := ls[i%len(ls)].Allow(f.Context(), "")
			equal(f, "allowed", d.Allowed, i < 3)
			equal(f, "exceeded", errors.Is(err, limit.ErrExceeded), i >= 3)
			equal(f, "remaining", d.Remaining, max(2-i, 0))
			// A node counts a remembered refusal from when it asked, so that round trip counts twice.
			if d.Reset > per+clockSlack || d.Reset < per-2*time.Since(began)-clockSlack {
				f.Errorf("call %d: the reset is in %v, want nearly %v", i, d.Reset, per)
			}
		}
	}
}

func costIsWhole(f *fleet) {
	const per = time.Hour
	ls, ctx := f.limiters(limit.Rule{Name: "r", Count: 100, Per: per, By: limit.Tenant}), f.as("acme", "")
	var taken atomic.Int64
	together(60, func(i int) {
		if _, err := ls[i%len(ls)].Take(ctx, "", limit.Charge{Cost: 3 + i%2*4, Count: 100}); err == nil {
			taken.Add(int64(3 + i%2*4))
		} else if wait := weft.RetryAfter(err); wait < per/2 || wait > per+clockSlack {
			f.Errorf("got %v, want a refusal for nearly %v", err, per)
		}
	})
	equal(f, "the cost taken, with the calls that still fit", int(taken.Load())+ls.admitted(ctx, f, 10, ""), 100)
	equal(f, "calls admitted for another tenant", ls.admitted(f.as("other", ""), f, 110, ""), 100)
}

func countChanges(f *fleet) {
	ctx := f.Context()
	withCount := func(n int) limiters { return f.limiters(limit.Rule{Name: "r", Count: n, Per: time.Hour}) }
	equal(f, "calls admitted at first", withCount(100).admitted(ctx, f, 60, ""), 60)
	equal(f, "calls admitted under a lower count", withCount(50).admitted(ctx, f, 10, ""), 0)
	equal(f, "calls admitted under a higher count", withCount(70).admitted(ctx, f, 20, ""), 10)
}

func countsApart(f *fleet) {
	base := limit.Rule{Name: "r", Count: 2, Per: time.Hour, By: limit.User}
	renamed, longer := base, base
	renamed.Name, longer.Per = "other", 2*time.Hour
	for _, rule := range []limit.Rule{base, renamed, longer} {
		ls := f.limiters(rule)
		for _, ctx := range []context.Context{f.as("", "ann"), f.as("", "bob"), f.as("acme", "ann")} {
			for _, key := range []string{"", "k", "K", "{k}", "键\x00\r\n"} {
				equal(f, "calls admitted for "+key, ls.admitted(ctx, f, 4, key), rule.Count)
			}
		}
	}
	other := f.stranger()
	equal(f, "calls admitted in another service", other.limiters(base).admitted(f.as("", "ann"), f, 4, ""), 2)
}

// A timedCall was decided at some time from began to ended.
type timedCall struct {
	began, ended time.Time
	allowed      bool
}

func noSpanHoldsMore(f *fleet) {
	together(4, func(seed int) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		rule := limit.Rule{Name: strconv.Itoa(seed), Count: 1 + random.IntN(20), Per: time.Duration(50+random.IntN(200)) * time.Millisecond}
		ls := f.limiters(rule)
		var mu sync.Mutex
		var calls []timedCall
		together(4, func(caller int) {
			random := rand.New(rand.NewPCG(uint64(seed), uint64(caller+1)))
			for range 60 {
				time.Sleep(time.Duration(random.Int64N(int64(rule.Per))) >> (1 + random.IntN(8)))
				began := time.Now()
				d, _ := ls[random.IntN(len(ls))].Allow(f.Context(), "")
				mu.Lock()
				calls = append(calls, timedCall{began, time.Now(), d.Allowed})
				mu.Unlock()
			}
		})
		checkSpans(f, rule, calls)

		time.Sleep(rule.Per + clockSlack)
		if got := ls.admitted(f.Context(), f, rule.Count, ""); got != rule.Count {
			f.Errorf("%+v: an idle client got %d", rule, got)
		}
	})
}

// checkSpans reports only what is wrong whenever within its time each call was decided.
func checkSpans(f *fleet, rule limit.Rule, calls []timedCall) {
	admitted := slices.DeleteFunc(slices.Clone(calls), func(c timedCall) bool { return !c.allowed })
	for _, c := range calls {
		surelyAfter, perhapsBefore := 0, 0
		for _, a := range admitted {
			if !a.began.Before(c.began) && a.ended.Sub(c.began) < rule.Per-clockSlack {
				surelyAfter++
			}
			if a.began.Before(c.ended) && c.began.Sub(a.ended) < rule.Per+rule.Per/16+clockSlack {
				perhapsBefore++
			}
		}
		if surelyAfter > rule.Count {
			f.Errorf("%+v: one span holds %d calls", rule, surelyAfter)
			return
		}
		if !c.allowed && perhapsBefore < rule.Count {
			f.Errorf("%+v: a call was refused after only %d", rule, perhapsBefore)
			return
		}
	}
}
