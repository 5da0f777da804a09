package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/schedule"
)

func TestEachTickRunsOnceAsNodesComeAndGo(t *testing.T) {
	for _, timing := range minutely {
		for seed := range uint64(10) {
			run(t, fmt.Sprint(timing, " ", seed), func(t *testing.T) {
				random, s, w := rand.New(rand.NewPCG(seed, 0)), newStore(t), newWatch(0)
				s.ahead = time.Duration(random.IntN(21)-10) * time.Minute
				nodes := s.nodes(t, 1, w.job(true, timing))
				for time.Since(w.began) < 8*time.Minute {
					pass(time.Duration(random.IntN(90_000)) * time.Millisecond)
					if i := random.IntN(len(nodes)); len(nodes) > 1 && random.IntN(2) == 0 {
						must(t, nodes[i].app.Stop(t.Context()))
						nodes = append(nodes[:i], nodes[i+1:]...)
					} else {
						nodes = append(nodes, s.nodes(t, 1, w.job(true, timing))...)
					}
				}
				pass(10*time.Minute - time.Since(w.began))
				w.want(t, first(timing)+"1m 2m 3m 4m 5m 6m 7m 8m 9m 10m")
			})
		}
	}
}

// A late node has slept through a tick that another has run, and then wins the next.
func TestALateNodeIsToldTheTickThatItHasWon(t *testing.T) {
	for _, timing := range []schedule.Timing{cronMinutely, {Rate: time.Minute, Initial: time.Minute}} {
		run(t, timing.String(), func(t *testing.T) {
			s, began, ticks := newStore(t), time.Now(), make(chan time.Duration, 8)
			job := schedule.Job{Name: "job", Timings: []schedule.Timing{timing}, Fleet: true, Run: func(ctx context.Context) error {
				ticks <- schedule.TickFrom(ctx).Sub(began)
				return nil
			}}
			link := &store{Store: s.Store}
			prompt := s.nodes(t, 1, job)[0]
			link.nodes(t, 1, job)
			pass(time.Second)
			link.set(func() { link.down = true })
			pass(90 * time.Second)
			must(t, prompt.app.Stop(t.Context()))
			pass(time.Minute)
			link.set(func() { link.down = false })
			pass(2 * time.Second)
			if len(ticks) != 2 {
				t.Fatalf("it ran %d times, want 2", len(ticks))
			}
			if first, second := <-ticks, <-ticks; first != time.Minute || second != 2*time.Minute {
				t.Errorf("the ticks are %v and %v, want 1m and 2m", first, second)
			}
		})
	}
}

func TestTheStoresClockDecides(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, w := newStore(t), newWatch(0)
		s.ahead = 7*time.Minute + 20*time.Second
		n := s.nodes(t, 2, w.job(true, cronMinutely))[0]
		pass(2 * time.Minute)
		w.want(t, "40s 1m40s")
		if got := n.Jobs()[0]; !got.Fleet || !got.Next.Equal(w.began.Add(10*time.Minute)) {
			t.Errorf("the status is %+v", got)
		}
		s.set(func() { s.ahead -= 2 * time.Minute }) // ticks that have run come round again
		pass(3 * time.Minute)
		w.want(t, "40s 1m40s 4m40s")
	})
}

func TestALongPauseIsFollowedByOneRun(t *testing.T) {
	for _, timing := range []schedule.Timing{{Cron: "* * * * * *"}, {Rate: time.Second}, {Delay: time.Second}} {
		run(t, timing.String(), func(t *testing.T) {
			s, w := newStore(t), newWatch(0)
			s.nodes(t, 1, w.job(true, timing))
			pass(time.Second)
			s.set(func() { s.ahead = 100 * 365 * 24 * time.Hour }) // too many ticks to count through
			pass(2 * time.Second)
			w.want(t, first(timing)+"1s 2s 3s")
		})
	}
}

func TestAnOutageIsReportedOnceAndFollowedByOneRun(t *testing.T) {
	for timing, want := range map[schedule.Timing]string{
		cronMinutely: "1m 4m31s 5m 6m", rateMinutely: "0s 1m 4m31s 5m 6m", delayMinutely: "0s 1m 4m31s 5m31s",
	} {
		run(t, timing.String(), func(t *testing.T) {
			s, w := newStore(t), newWatch(0)
			nodes := s.nodes(t, 3, w.job(true, timing))
			pass(90 * time.Second)
			s.set(func() { s.down = true })
			pass(3 * time.Minute)
			if err := nodes[0].Pause(t.Context(), "job"); weft.CodeOf(err) != weft.Unavailable {
				t.Errorf("Pause returned %v", err)
			}
			for _, n := range nodes {
				runs := n.Jobs()[0].Runs
				if !errors.Is(runs[0].Err, errDown) || weft.CodeOf(runs[0].Err) != weft.Unavailable || len(runs) > 1 && runs[1].Err != nil {
					t.Errorf("the runs are %+v, want one failure", runs)
				}
			}
			s.set(func() { s.down = false })
			pass(90 * time.Second)
			w.want(t, want)
		})
	}
}

func TestATickWaitsForAStoreThatIsDownAtTheStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, w := newStore(t), newWatch(0)
		s.down = true
		s.nodes(t, 2, w.job(true, cronMinutely))
		pass(70 * time.Second)
		s.set(func() { s.down = false })
		pass(time.Minute)
		w.want(t, "1m11s 2m")
	})
}

func TestLostMarksNeitherStopNorRepeatAJob(t *testing.T) {
	for _, timing := range minutely {
		run(t, timing.String(), func(t *testing.T) {
			s, w := newStore(t), newWatch(0)
			s.nodes(t, 3, w.job(true, timing))
			pass(30 * time.Second)
			for era := range 3 {
				s.set(func() { s.era = strconv.Itoa(era) })
				pass(time.Minute)
			}
			w.want(t, first(timing)+"1m 2m 3m")
		})
	}
}

func TestAfterAllNodesWereDown(t *testing.T) {
	for _, c := range []struct {
		timing schedule.Timing
		down   time.Duration
		want   string
	}{
		{cronMinutely, 3 * time.Minute, "4m"},
		{rateMinutely, 3 * time.Minute, "0s 3m10s 4m10s"},
		{delayMinutely, 3 * time.Minute, "0s 3m10s 4m10s"},
		{rateMinutely, 10 * time.Second, "0s 1m"},
		{delayMinutely, 10 * time.Second, "0s 1m"},
		{schedule.Timing{Initial: 5 * time.Second}, time.Second, "5s 16s"},
	} {
		run(t, fmt.Sprint(c.timing, " for ", c.down), func(t *testing.T) {
			s, w := newStore(t), newWatch(0)
			old := s.nodes(t, 1, w.job(true, c.timing))[0]
			pass(10 * time.Second)
			must(t, old.app.Stop(t.Context()))
			pass(c.down)
			s.nodes(t, 2, w.job(true, c.timing))
			pass(time.Minute)
			w.want(t, c.want)
		})
	}
}

func TestNodesThatStartBeforeASingleRunShareIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, w := newStore(t), newWatch(0)
		for range 3 {
			s.nodes(t, 1, w.job(true, schedule.Timing{Initial: time.Minute}))
			pass(25 * time.Second)
		}
		pass(time.Hour)
		w.want(t, "1m")
	})
}

func TestAPauseOutlastsARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, w := newStore(t), newWatch(0)
		old := s.nodes(t, 1, w.job(true, cronMinutely))[0]
		must(t, old.Pause(t.Context(), "job"))
		must(t, old.app.Stop(t.Context()))
		n := s.nodes(t, 1, w.job(true, cronMinutely))[0]
		if pass(0); !n.Jobs()[0].Paused {
			t.Error("the new node does not show the pause")
		}
		pass(150 * time.Second)
		must(t, n.Resume(t.Context(), "job"))
		pass(time.Minute)
		w.want(t, "3m")
	})
}

func TestAnotherNodeSeesAPauseAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nodes := newStore(t).nodes(t, 2, newWatch(0).job(true, cronMinutely))
		pass(time.Second)
		for i, change := range []func(context.Context, string) error{nodes[0].Pause, nodes[0].Resume} {
			must(t, change(t.Context(), "job"))
			if status, err := nodes[1].Job(t.Context(), "job"); status.Paused != (i == 0) || err != nil {
				t.Errorf("after change %d: %+v, %v", i, status, err)
			}
		}
	})
}

func TestIdleJobsCostNoPolling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const jobs = 10_000
		s, w := newStore(t), newWatch(0)
		n := s.node(t)
		timings := []schedule.Timing{{Cron: "@monthly", Zone: "UTC"}, {Rate: time.Hour, Initial: 1000 * time.Hour}, {Delay: time.Hour, Initial: 1000 * time.Hour}}
		for i := range jobs {
			j := w.job(true, timings[i%len(timings)])
			j.Name = strconv.Itoa(i)
			must(t, n.Add(j))
		}
		for _, idle := range []time.Duration{0, 25 * time.Hour} {
			pass(idle)
			s.set(func() {
				if s.calls != 2*jobs { // each reads the time and its mark, at the start
					t.Errorf("after %v the store has had %d calls, want %d", idle, s.calls, 2*jobs)
				}
			})
		}
	})
}
