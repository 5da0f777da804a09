package schedule_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/schedule/internal/fixture"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

const fixtures = "github.com/weft/weft/schedule/internal/fixture"

func TestALockedMethodRunsAndIsAuditedOnceForEachTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, w := newStore(t), newWatch(time.Millisecond)
		nodes := []node{s.node(t), s.node(t), s.node(t)}
		for _, n := range nodes {
			_, err := fixture.NewPurge(n.app, w.run)
			must(t, err)
		}
		pass(190 * time.Second)
		w.want(t, "1m 2m 3m")
		records := 0
		for _, n := range nodes {
			records += len(wefttest.Audited(t, n.app))
		}
		if records != 3 {
			t.Errorf("there are %d audit records, want 3", records)
		}
	})
}

func TestABusyLockSkipsARunButMakesADirectCallWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, w := newStore(t).node(t), newWatch(0)
		purge, err := fixture.NewPurge(n.app, w.run)
		must(t, err)
		locker, err := lock.Of(n.app)
		must(t, err)
		released := make(chan error)
		go func() { released <- locker.Do(t.Context(), lock.Config{Name: "purge"}, newWatch(90*time.Second).run) }()
		pass(time.Minute)
		n.wantOutcomes(t, schedule.Skipped)
		if records := wefttest.Audited(t, n.app); len(records) != 1 || !strings.Contains(records[0].Error, "elsewhere") {
			t.Errorf("the audit records are %+v, want the refusal", records)
		}
		if r, err := n.RunNow(t.Context(), fixtures+".Purge.Run"); err != nil || r.Outcome != schedule.Skipped || r.Err != nil || r.Took != 0 {
			t.Errorf("RunNow returned %+v, %v", r, err)
		}
		w.want(t, "")
		must(t, purge.Run(t.Context()))
		must(t, <-released)
	})
}

func TestABusyLockInsideAJobIsAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newStore(t).node(t)
		_, err := fixture.NewPurge(n.app, func(context.Context) error { return lock.ErrBusy })
		must(t, err)
		pass(time.Minute)
		n.wantOutcomes(t, schedule.Failed)
	})
}

func TestAMethodsTimingsAreGroupedByName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, plain, system := newStore(t), newWatch(0), newWatch(0)
		nodes := []node{s.node(t), s.node(t)}
		for _, n := range nodes {
			must(t, fixture.WeaveSeveral(n.app, func(ctx context.Context) error {
				if weft.CallerFrom(ctx).System {
					return system.run(ctx)
				}
				return plain.run(ctx)
			}))
		}
		pass(6 * time.Minute)
		plain.want(t, "0s 2m 3m 4m 6m")
		system.want(t, "30s")
		jobs := nodes[0].Jobs()
		if len(jobs) != 2 || jobs[0].Name != fixtures+".Several.Run" || len(jobs[0].Timings) != 3 || jobs[1].Name != "warm" || !jobs[1].Next.IsZero() {
			t.Errorf("the jobs are %+v", jobs)
		}
	})
}

func TestAFailedWeavingAddsNoJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, w := newStore(t).node(t), newWatch(0)
		wantError(t, fixture.WeaveTorn(n.app), "differ in system")
		wantError(t, fixture.WeaveDuplicates(n.app), `another job is named "duplicate"`)
		wantError(t, fixture.WeaveCron(n.app, fixture.Config{}, w.run), "Cron.Run: schedule: cron is empty")
		wantError(t, fixture.WeaveCron(n.app, fixture.Config{Spec: "0 0 0 30 2 *"}, w.run), "never")
		wantError(t, fixture.WeavePeriods(n.app, fixture.Config{Delay: time.Hour}, w.run), "rate is 0s")
		wantError(t, fixture.WeavePeriods(n.app, fixture.Config{Rate: time.Hour}, w.run), "delay is 0s")
		if jobs := n.Jobs(); len(jobs) > 0 {
			t.Errorf("jobs were added: %+v", jobs)
		}

		must(t, fixture.WeavePeriods(n.app, fixture.Config{Rate: time.Hour, Delay: time.Hour}, w.run))
		pass(time.Hour)
		w.want(t, "1ms 1h 1h") // an initial of zero is at once
	})
}

func TestEachValueOfATypeNeedsAName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, w := newStore(t).node(t), newWatch(0)
		must(t, fixture.WeaveCron(n.app, fixture.Config{Spec: "-", Zone: "GMT+08"}, w.run))
		daily := fixture.Config{Spec: "0 0 9 * * *", Zone: "GMT+08"}
		wantError(t, fixture.WeaveCron(n.app, daily, w.run), "weft.WithInstance")
		must(t, fixture.WeaveCron(n.app, daily, w.run, weft.WithInstance("east")))
		pass(2 * time.Hour)
		w.want(t, "1h")
		var names []string
		for _, j := range n.Jobs() {
			names = append(names, j.Name+" of "+j.Instance)
		}
		if want := []string{fixtures + ".Cron.Run of ", fixtures + ".Cron.Run:east of east"}; !slices.Equal(names, want) {
			t.Errorf("the jobs are %v, want %v", names, want)
		}
		if r, err := n.RunNow(t.Context(), fixtures+".Cron.Run"); err != nil || r.Outcome != schedule.Succeeded {
			t.Errorf("a disabled job, run now: %+v, %v", r, err)
		}
	})
}

func TestAScheduledRunOfAnAsyncMethodIsAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, w := newStore(t).node(t), newWatch(10*time.Second)
		var calls atomic.Int32
		report, err := fixture.NewReport(n.app, func(ctx context.Context) error {
			if calls.Add(1) == 1 {
				return errDown
			}
			return w.run(ctx)
		})
		must(t, err)
		pass(140 * time.Second)
		n.wantOutcomes(t, schedule.Failed, schedule.Succeeded, schedule.Succeeded)
		if got, err := report.Build(t.Context()).Wait(t.Context()); got != "report" || err != nil {
			t.Errorf("a direct call gave %q, %v", got, err)
		}
		w.want(t, "1m 2m10s 2m20s")
	})
}

// Purge is the namesake of the fixture's, in another package.
type Purge struct{}

func weaveNamesake(app *weft.App, body fixture.Body) error {
	w := weftgen.NewWeaver(new(Purge), app)
	m := weftgen.NewSite(w, "Run", weftgen.Wrap[struct{}, struct{}], func(ctx context.Context, _ struct{}) (struct{}, error) { return struct{}{}, body(ctx) })
	if w.Begin("schedule", schedule.Stage, "") {
		w.End(schedule.Aspect((*weft.Method[struct{}, struct{}])(m), schedule.Options{Cron: new(cronMinutely.Cron)}))
	}
	if w.Begin("lock", lock.Stage, "") {
		w.End(lock.Aspect(m, lock.Options[struct{}]{}))
	}
	new(weftgen.Chain[weft.Func[struct{}, struct{}]]).Bind(w)
	return w.Finish()
}

func TestNamesakesInTwoPackagesAreTwoJobs(t *testing.T) {
	for name, second := range map[string]int{"on one node": 0, "on two programs of one service": 1} {
		run(t, name, func(t *testing.T) {
			s, theirs, ours := newStore(t), newWatch(0), newWatch(0)
			nodes := []node{s.node(t), s.node(t)}
			_, err := fixture.NewPurge(nodes[0].app, theirs.run)
			must(t, errors.Join(err, weaveNamesake(nodes[second].app, ours.run)))
			pass(2 * time.Minute)
			theirs.want(t, "1m 2m")
			ours.want(t, "1m 2m")
		})
	}
}

// Nodes of two releases share their ticks only while these stay as they are.
func TestMarksHaveFixedNames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStore(t)
		must(t, fixture.WeaveSeveral(s.node(t).app, newWatch(0).run))
		pass(time.Minute)
		job := fixtures + ".Several.Run"
		for _, name := range []string{"job1:" + job, "timing1:120000000000,0,0:" + job, "timing1:0,0,30000000000:warm"} {
			if mark, err := s.SwapMark(t.Context(), name, 0, 0); mark == 0 || err != nil {
				t.Errorf("the mark %s is %d, %v", name, mark, err)
			}
		}
	})
}
