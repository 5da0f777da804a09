package console_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/console"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/wefttest"
)

// A link is one node's way to the store.
type link struct {
	fleet.Store
	down atomic.Bool
}

func (l *link) Swap(ctx context.Context, name, old, next string, ttl time.Duration) (string, error) {
	if l.down.Load() {
		return "", errors.New("the store is down")
	}
	return l.Store.Swap(ctx, name, old, next, ttl)
}

// twoNodes returns the consoles of the nodes "a" and "b", and b's link.
func twoNodes(t *testing.T) (a, b rig, _ *link) {
	store := fleet.Memory()
	join := func(name string, store fleet.Store) rig {
		return rigOn(t, wefttest.New(t, weft.WithMetrics(), fleet.UseStore(store)), console.Config{Node: name})
	}
	l := &link{Store: store}
	a, b = join("a", store), join("b", l)
	rigOn(t, b.app, console.Config{}) // a second console is not a second node
	synctest.Wait()
	return a, b, l
}

func TestNodesAreAddedUpAndOneCanBeChosen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b, _ := twoNodes(t)
		onA := weave(a.app, "Get", func() error { time.Sleep(time.Millisecond); return nil }, nil)
		onB := weave(b.app, "Get", func() error { time.Sleep(4 * time.Millisecond); return errors.New("b fails: password=hunter22") }, nil)
		weave(b.app, "OnlyOnB", succeed, nil)
		_, _, _ = onA(), onA(), onB()
		time.Sleep(5 * time.Second)
		type page struct {
			method
			Failures []struct{ Node, Error string } `json:"recent_errors"`
			Scope    struct {
				Node  string
				Fleet []string
			}
		}
		for node, want := range map[string]string{
			"":     "3 1 0.002 0.6 [{b b fails: password=***}] {a [*]}",
			"b":    "1 1 0.004 0.2 [{b b fails: password=***}] {b []}",
			"This": "2 0 0.001 0.4 [] {a []}",
		} {
			p := read[page](a, "/method.json?name="+servicePath+"Get&node="+node)
			if got := fmt.Sprint(p.Calls, p.Errors, p.Mean, p.Charts.Calls.Lines[0].Values[0], p.Failures, p.Scope); got != want {
				t.Errorf("node=%s: got %s, want %s", node, got, want)
			}
		}
		a.expect(a.get("/methods"), 200, "OnlyOnB")
		a.expect(a.get("/methods?node=c"), 404, "there is no node")
		for _, section := range sections {
			a.expect(a.get("/"+section), 200, "All nodes (2)")
		}
	})
}

func TestRefusedCallersAreAddedUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b, _ := twoNodes(t)
		for _, r := range []rig{a, b} {
			login := must(limit.New(r.app, limit.Rule{Name: "login", Count: 1, Per: time.Hour, By: limit.IP}))
			for _, addr := range []string{"192.0.2.7", "192.0.2.8", "192.0.2.8", "192.0.2.8"} {
				_, _ = login.Allow(weft.WithCaller(t.Context(), weft.Caller{Addr: netip.MustParseAddr(addr)}), "")
			}
		}
		got := read[struct {
			Frequent []struct {
				Count int
				Last  struct{ Address string }
			}
			Recent []struct{ Node string }
		}](a, "/guard.json?name=login")
		if want := "{[{4 {192.0.2.8}}] [{a} {a} {b} {b}]}"; fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
		a.expect(a.get("/guards?q=192.0.2.8"), 200, "×4")
	})
}

func TestJobsAreFilteredByWhatAnyNodeHasDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b, _ := twoNodes(t)
		for _, r := range []rig{a, b} {
			for _, name := range []string{"one", "two"} {
				check(must(schedule.Of(r.app)).Add(schedule.Job{
					Name: name, Timings: []schedule.Timing{{Initial: time.Hour}}, Run: func(context.Context) error { time.Sleep(time.Minute); return nil },
				}))
			}
		}
		time.Sleep(time.Second) // by when each node has read the jobs' records
		b.expect(b.post("/jobs.json", "action=pause&name=one"), 200, "paused")
		b.expect(b.post("/jobs.json", "action=run&name=two"), 200, "running")
		for state, want := range map[string]string{"paused": "one", "running": "two"} {
			if page := a.get("/jobs.json?q=" + state).Body.String(); !strings.Contains(page, `"matched":1,"page":1,"pages":1,"rows":[{"name":"`+want) {
				t.Errorf("%s: got %s", state, page)
			}
		}
		time.Sleep(time.Minute)
	})
}

func TestAnActionIsNotDoneOnAnotherNodeThanTheChosenOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, _, _ := twoNodes(t)
		var runs atomic.Int64
		check(must(schedule.Of(a.app)).Add(schedule.Job{
			Name: "one", Timings: []schedule.Timing{{Initial: time.Hour}}, Run: func(context.Context) error { runs.Add(1); return nil },
		}))
		a.expect(a.post("/jobs.json?node=b", "action=run&name=one"), 409, "nothing was done")
		a.expect(a.post("/audit.json?node=b", "action=replay"), 409, "nothing was done")
		for _, node := range []string{"", "a", "this"} {
			a.expect(a.post("/jobs.json?node="+node, "action=run&name=one"), 200, "succeeded")
		}
		if a.expect(a.post("/jobs.json?node=b", "action=pause&name=one"), 200, "paused"); runs.Load() != 3 {
			t.Errorf("the job ran %d times, want 3", runs.Load())
		}
	})
}

func TestAPageSaysWhenANodeIsLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b, link := twoNodes(t)
		link.down.Store(true)
		a.expect(a.get("/methods"), 200, "b has not answered")
		a.expect(a.get("/methods?node=b"), 503, "does not answer")
		b.expect(b.get("/methods"), 200, "Other nodes cannot be asked")
	})
}

func TestATenantsOperatorLearnsNothingOfTheNodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, _, _ := twoNodes(t)
		r := rigOn(t, a.app, console.Config{Authorize: granting(console.Grant{Access: console.View, Operator: ann})})
		r.expect(r.get("/audit.json?node=b"), 200, `{"scope":{"fleet":["records","next"]},"journal":null`)
		if page := r.get("/audit?node=b").Body.String(); strings.Contains(page, "All nodes") {
			t.Error("the page lists the nodes")
		}
	})
}
