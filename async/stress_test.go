package async_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
	"github.com/weft/weft/async/internal/fixture"
	"github.com/weft/weft/txn"
)

func TestEveryFutureResolvesAndEachFailureIsSeenOrReportedOnce(t *testing.T) {
	for seed := range uint64(40) {
		option := pool(3, 4, async.Policy(seed%4))
		if seed%4 == 3 {
			option = oneAtATime
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			inWorld(t, func(w *world) { stress(w, seed) }, option)
		})
	}
}

// A trial is one task of the stress test. Its number is its Login's User.
type trial struct {
	future         *async.Future[struct{}]
	runs           atomic.Int32
	seen, canceled bool
	late           bool // its submission was blocked until Stop, which leaves no time for a Wait
}

func stress(w *world, seed uint64) {
	const callers, each = 8, 40
	trials := make([]trial, callers*each)
	var all sync.WaitGroup
	var stopping atomic.Bool
	for caller := range callers {
		random := rand.New(rand.NewPCG(seed, uint64(caller)))
		all.Go(func() {
			for i := caller * each; i < (caller+1)*each && !stopping.Load(); i++ {
				trials[i].play(w, i, random, &stopping)
			}
		})
	}
	// In some runs Stop comes amid the load, and runs out of time.
	time.Sleep(time.Duration(seed*seed) * time.Millisecond)
	stopping.Store(true)
	synctest.Wait() // what is submitted after Stop is logged, not reported
	_ = w.app.Stop(w.within(time.Duration(1+seed%5*10) * time.Millisecond))
	all.Wait()
	synctest.Wait()

	reports := make([]int, len(trials))
	for _, f := range w.failures {
		if _, text, ok := strings.Cut(f.Args, "#"); ok {
			var i int
			_, err := fmt.Sscanf(text, "%d", &i)
			w.is(err, nil)
			reports[i]++
		}
	}
	ended, cancel := context.WithCancel(w.ctx)
	cancel()
	for i := range trials {
		trial := &trials[i]
		if trial.future == nil {
			continue
		}
		<-trial.future.Done()
		_, err := trial.future.Wait(ended)
		askedFor := errors.Is(err, async.ErrRolledBack) || trial.canceled && errors.Is(err, context.Canceled)
		want := 0
		if err != nil && !trial.seen && !askedFor {
			want = 1
		}
		raced := trial.late && err != nil && reports[i] == 1
		if runs := trial.runs.Load(); runs > 1 || err == nil && runs == 0 || reports[i] != want && !raced {
			w.Errorf("task %d ran %d times, gave %v, was seen: %v, and was reported %d times", i, runs, err, trial.seen, reports[i])
		}
	}
}

func (t *trial) play(w *world, i int, random *rand.Rand, stopping *atomic.Bool) {
	pause := func() time.Duration { return time.Duration(random.IntN(3)) * time.Millisecond }
	delay := pause()
	nested := func(ctx context.Context) (int, error) {
		return async.Any(ctx, w.Later(ctx, delay, fail), w.Run(ctx, value(1)))
	}
	body := after(pause(), []work{value(1), fail, explode, nested}[random.IntN(4)])
	ctx, settle := w.ctx, func(bool) error { return nil }
	if random.IntN(4) == 0 {
		var outcome *txn.Outcome
		ctx, outcome = weft.WithTransaction(ctx, struct{}{})
		settle = outcome.Settle
	}
	t.future = w.Notify(ctx, fixture.Login{User: fmt.Sprint("#", i)}, func(ctx context.Context) (int, error) {
		t.runs.Add(1)
		return body(ctx)
	})
	_ = settle(random.IntN(2) == 0)
	t.late = stopping.Load()
	switch random.IntN(3) {
	case 0:
		_, _ = t.future.Wait(w.ctx)
		t.seen = true
	case 1:
		t.canceled = true
		t.future.Cancel()
	}
	time.Sleep(pause())
}
