package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/wefttest"
)

// A lasting store outlives its nodes.
type lasting struct {
	fleet.Store
	locks weft.Option
	down  atomic.Bool
	calls atomic.Int64

	losesReply atomic.Bool // to the next write
}

func (l *lasting) Swap(ctx context.Context, name, old, next string, ttl time.Duration) (string, error) {
	if l.calls.Add(1); l.down.Load() {
		return "", errDown
	}
	found, err := l.Store.Swap(ctx, name, old, next, ttl)
	if found == old && next != old && l.losesReply.Swap(false) {
		return "", errDown
	}
	return found, err
}

// withEachLockStore has one test share its marks too, as on Redis, and one lose them at each start.
func withEachLockStore(t *testing.T, test func(*testing.T, *lasting)) {
	run(t, "shared marks", func(t *testing.T) { test(t, &lasting{Store: fleet.Memory(), locks: lock.UseStore(newStore(t))}) })
	run(t, "marks in memory", func(t *testing.T) { test(t, &lasting{Store: fleet.Memory(), locks: memstore.Use()}) })
}

func (l *lasting) node(t *testing.T, j schedule.Job) node {
	app := wefttest.NewOn(t, weft.Options(l.locks, fleet.UseStore(l)), weft.WithLogger(slog.New(slog.DiscardHandler)))
	scheduler, err := schedule.Of(app)
	must(t, errors.Join(err, scheduler.Add(j), app.Start(t.Context())))
	return node{scheduler, app}
}

func (n node) stop(t *testing.T) { must(t, n.app.Stop(t.Context())) }

// ticks notes the tick of each run.
type ticks struct {
	began time.Time
	then  func() error

	mu   sync.Mutex
	seen []string
}

func (k *ticks) job(missed schedule.Missed) schedule.Job {
	k.began = time.Now()
	return schedule.Job{Name: "job", Fleet: true, Missed: missed, Timings: []schedule.Timing{cronMinutely}, Run: func(ctx context.Context) error {
		if k.then != nil {
			if err := k.then(); err != nil {
				return err
			}
		}
		k.mu.Lock()
		defer k.mu.Unlock()
		k.seen = append(k.seen, strings.TrimSuffix(schedule.TickFrom(ctx).Sub(k.began).String(), "0s"))
		return nil
	}}
}

func (k *ticks) all() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.seen)
}

func (k *ticks) want(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(k.all(), " "); got != want {
		t.Errorf("it ran for %q, want %q", got, want)
	}
}

func TestMissedTicksRunWhenTheFleetIsBack(t *testing.T) {
	for missed, want := range map[schedule.Missed]string{schedule.Skip: "1m 5m", schedule.Once: "1m 4m 5m", schedule.All: "1m 2m 3m 4m 5m"} {
		t.Run(want, func(t *testing.T) {
			withEachLockStore(t, func(t *testing.T, l *lasting) {
				var k ticks
				j := k.job(missed)
				n := l.node(t, j)
				pass(90 * time.Second)
				n.stop(t)
				pass(3 * time.Minute)
				l.node(t, j)
				if missed != schedule.Skip { // which goes by the marks alone
					l.node(t, j)
				}
				pass(time.Minute)
				k.want(t, want)
			})
		})
	}
}

func TestOnlyTheLatestThousandAreMadeUpFor(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		var k ticks
		j := k.job(schedule.All)
		n := l.node(t, j)
		pass(time.Second)
		n.stop(t)
		pass(24 * time.Hour)
		l.node(t, j)
		pass(time.Second)
		if got := k.all(); len(got) != 1000 || got[0] != "7h21m" || got[999] != "24h0m" {
			t.Errorf("it ran %d times", len(got))
		}
	})
}

// waitingForTheLock returns a node that owes three ticks, and finds their lock busy.
func (l *lasting) waitingForTheLock(t *testing.T) (*ticks, schedule.Job, node, *atomic.Bool) {
	busy := new(atomic.Bool)
	k := &ticks{then: func() error {
		if busy.Load() {
			return &lock.SkippedError{}
		}
		return nil
	}}
	j := k.job(schedule.All)
	n := l.node(t, j)
	pass(time.Second)
	n.stop(t)
	pass(3 * time.Minute)
	busy.Store(true)
	n = l.node(t, j)
	pass(5 * time.Second)
	return k, j, n, busy
}

func TestACatchUpWaitsForTheLockAndGoesOnAfterARestart(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		k, j, n, busy := l.waitingForTheLock(t)
		n.stop(t)
		busy.Store(false)
		l.node(t, j)
		pass(time.Second)
		k.want(t, "1m 2m 3m")
	})
}

func TestAPauseOutlastsARestartAndOwesNothing(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		var k ticks
		j := k.job(schedule.All)
		n := l.node(t, j)
		pass(90 * time.Second)
		must(t, n.Pause(weft.WithCaller(t.Context(), weft.Caller{Name: "Ann"}), "job"))
		n.stop(t)
		pass(time.Minute)
		n = l.node(t, j)
		pass(2 * time.Minute)
		if !n.Jobs()[0].Paused {
			t.Error("it is not shown as paused")
		}
		must(t, n.Resume(weft.WithCaller(t.Context(), weft.Caller{User: "bob"}), "job"))
		pass(time.Minute)
		k.want(t, "1m 5m")
		if p := n.Jobs()[0].Pauses; len(p) != 2 || p[0].Paused || p[0].By != "bob" || !p[1].Paused || p[1].By != "Ann" {
			t.Errorf("the pauses are %+v", p)
		}
	})
}

func TestAJobOfEachNodeIsPausedOnAllAndWaitsToLearnThat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, w := &lasting{Store: fleet.Memory(), locks: memstore.Use()}, newWatch(0)
		j := w.job(false, cronMinutely)
		a, _ := l.node(t, j), l.node(t, j)
		pass(90 * time.Second)
		must(t, a.Pause(t.Context(), "job"))
		pass(time.Minute)
		l.down.Store(true)
		l.node(t, j)
		pass(time.Minute)
		l.down.Store(false)
		pass(10 * time.Second)
		must(t, a.Resume(t.Context(), "job"))
		pass(30 * time.Second)
		l.down.Store(true) // now each knows
		pass(time.Minute)
		w.want(t, "1m 1m 4m 4m 4m 5m 5m 5m")
	})
}

func TestRunsAreKeptForTheFleet(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		var failing atomic.Bool
		k := ticks{then: func() error {
			if failing.Load() {
				return errors.New("no login with password=hunter22")
			}
			return nil
		}}
		j := k.job(schedule.Skip)
		n := l.node(t, j)
		pass(61 * time.Second)
		failing.Store(true)
		_, err := n.RunNow(weft.WithCaller(t.Context(), weft.Caller{Name: "Ann"}), "job")
		must(t, err)
		n.stop(t)
		n = l.node(t, j)
		pass(time.Second)
		s := n.Jobs()[0]
		if len(s.Runs) != 2 || s.Runs[0].By != "Ann" || s.Runs[0].Err.Error() != "no login with password=***" || s.Runs[1].Node == "" || !s.Runs[1].Tick.Equal(k.began.Add(time.Minute)) {
			t.Errorf("the runs are %+v", s.Runs)
		}
		want := weft.Reading{Series: weft.Series{Metric: "schedule.last_success", Of: "job"}, Value: k.began.Unix() + 60, Gauge: true}
		if got := n.app.Readings(); !slices.Contains(got, want) {
			t.Errorf("the readings are %+v", got)
		}
	})
}

func TestAFastJobAsksTheStoreOnlyAFewTimesASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &lasting{Store: fleet.Memory(), locks: memstore.Use()}
		l.node(t, newWatch(0).job(false, schedule.Timing{Rate: 10 * time.Millisecond}))
		pass(10 * time.Second)
		if n := l.calls.Load(); n > 30 {
			t.Errorf("it asked %d times in ten seconds", n)
		}
	})
}

func TestMissedIsRefusedWhereItCouldDoNothing(t *testing.T) {
	app := wefttest.NewOn(t, memstore.Use())
	scheduler, err := schedule.Of(app)
	must(t, err)
	j := new(ticks).job(schedule.Once)
	must(t, scheduler.Add(j))
	wantError(t, app.Start(t.Context()), "nothing remembers its last tick")
	j.Name, j.Fleet = "local", false
	wantError(t, scheduler.Add(j), "add //weft:lock")
	j.Fleet, j.Timings = true, []schedule.Timing{rateMinutely}
	wantError(t, scheduler.Add(j), "missed is for cron")
}

func TestALostRecordOwesNothing(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		var k ticks
		l.node(t, k.job(schedule.All))
		pass(150 * time.Second)
		text, err := fleet.Load(t.Context(), l, "schedule:job")
		must(t, err)
		_, err = l.Swap(t.Context(), "schedule:job", text, "", time.Hour)
		must(t, err)
		pass(2 * time.Minute)
		if got := k.all(); len(got) > 4 {
			t.Fatalf("it ran %d times, want 4", len(got))
		}
		k.want(t, "1m 2m 3m 4m")
	})
}

func TestTicksThatAReleaseWithoutMissedHasRunAreNotOwed(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		var k ticks
		for _, j := range []schedule.Job{k.job(schedule.All), k.job(schedule.Skip), k.job(schedule.All)} {
			n := l.node(t, j)
			pass(2*time.Minute + time.Second)
			n.stop(t)
		}
		k.want(t, "1m 2m 3m 4m 5m 6m")
	})
}

// exclusive is a job's lock. The first run holds it for a while.
func exclusive(first time.Duration) func() error {
	var held, begun atomic.Bool
	return func() error {
		if !held.CompareAndSwap(false, true) {
			return &lock.SkippedError{}
		}
		defer held.Store(false)
		if !begun.Swap(true) {
			time.Sleep(first)
		}
		return nil
	}
}

func TestTicksThatPassDuringAnotherNodesRunAreMadeUpFor(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		k := ticks{then: exclusive(150*time.Second + time.Millisecond)}
		j := k.job(schedule.All)
		l.node(t, j)
		l.node(t, j)
		pass(270 * time.Second)
		k.want(t, "1m 2m 3m 4m")
	})
}

func TestNodesThatCatchUpTogetherKeepTheOrder(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		k := ticks{then: exclusive(50 * time.Second)}
		j := k.job(schedule.All)
		n := l.node(t, j)
		pass(time.Second)
		n.stop(t)
		pass(10 * time.Minute)
		for _, toTheLock := range []time.Duration{time.Millisecond, 700 * time.Millisecond, 3 * time.Second} {
			slow := j
			slow.Run = func(ctx context.Context) error { time.Sleep(toTheLock); return j.Run(ctx) }
			l.node(t, slow)
		}
		pass(time.Hour)
		got := k.all()
		for i := range 59 {
			if want := fmt.Sprint(i+1, "m"); i >= len(got) || got[i] != want {
				t.Fatalf("it ran for %q, want %s in place %d", got, want, i+1)
			}
		}
	})
}

func TestATickIsRunThoughTheReplyToItsTakingIsLost(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		var k ticks
		l.node(t, k.job(schedule.All))
		pass(30 * time.Second)
		l.losesReply.Store(true)
		pass(100 * time.Second)
		k.want(t, "1m 2m")
	})
}

func TestANodeThatStopsAfterARunHoldsUpNoOther(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		k := ticks{then: exclusive(time.Second)}
		j := k.job(schedule.All)
		n := l.node(t, j)
		pass(time.Minute + time.Millisecond)
		n.stop(t)
		l.node(t, j)
		pass(61 * time.Second)
		k.want(t, "1m 2m")
	})
}

func TestTicksThatPassDuringARunByHandAreMadeUpFor(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		k := ticks{then: exclusive(80 * time.Second)}
		n := l.node(t, k.job(schedule.All))
		pass(5 * time.Second)
		_, err := n.RunNow(t.Context(), "job")
		must(t, err)
		pass(time.Minute)
		k.want(t, "5s 1m 2m")
	})
}

func TestANodeThatStopsWhileItWaitsRepeatsNoTickOfAnother(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		var k ticks
		j := k.job(schedule.All)
		n := l.node(t, j)
		pass(time.Second)
		n.stop(t)
		pass(3 * time.Minute)
		waits := j
		waits.Run = func(context.Context) error { return &lock.SkippedError{} }
		n = l.node(t, waits)
		pass(time.Second)
		l.node(t, j)
		pass(time.Minute)
		n.stop(t)
		pass(time.Minute)
		k.want(t, "1m 2m 3m 4m 5m")
	})
}

func TestATickThatWaitsForTheLockDoesNotRunInAPause(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		k, _, n, busy := l.waitingForTheLock(t)
		must(t, n.Pause(t.Context(), "job"))
		pass(5 * time.Second)
		busy.Store(false)
		pass(5 * time.Second)
		k.want(t, "")
	})
}

func TestATickOutlastsItsNodeThoughAnotherHasTakenALaterOne(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		var k ticks
		j := k.job(schedule.All)
		slow := j
		slow.Run = func(context.Context) error { // it learns only late that the lock is busy
			time.Sleep(70 * time.Second)
			return &lock.SkippedError{}
		}
		n := l.node(t, slow)
		pass(61 * time.Second)
		l.node(t, j)
		pass(68 * time.Second)
		n.stop(t)
		pass(time.Minute)
		if got := slices.Sorted(slices.Values(k.all())); strings.Join(got, " ") != "1m 2m 3m" {
			t.Errorf("it ran for %q, want each of three ticks once", got)
		}
	})
}

func TestAnOwedTickOutlastsAnOutageOfItsLock(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		var k ticks
		j, failures := k.job(schedule.All), 3
		run := j.Run
		j.Run = func(ctx context.Context) error {
			if failures--; failures >= 0 {
				return &lock.NotRunError{Err: weft.Unavailable}
			}
			return run(ctx)
		}
		l.node(t, j)
		pass(130 * time.Second)
		k.want(t, "1m 2m")
	})
}

func TestATickThatCannotBeGivenBackAtOnceStaysOwed(t *testing.T) {
	withEachLockStore(t, func(t *testing.T, l *lasting) {
		busy := true
		k := &ticks{then: func() error {
			if !busy {
				return nil
			}
			busy = false
			l.down.Store(true)
			time.AfterFunc(100*time.Millisecond, func() { l.down.Store(false) })
			return &lock.SkippedError{}
		}}
		l.node(t, k.job(schedule.All))
		pass(2*time.Minute + time.Second)
		k.want(t, "1m 2m")
	})
}
