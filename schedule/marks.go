package schedule

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
)

// minHold is the least by which a running job keeps its delay's mark ahead.
const minHold = 3 * time.Second

// marks decide which node runs each tick of a job. Times are the
// store's, and marks are such times in Unix microseconds.
//
// The job's mark is when it was last claimed, which used up every tick until
// then, and is negative while the job is paused. Whoever moves it runs the job.
// Cron's ticks are the same on all nodes. Other timings depend on when nodes
// started, so each has a mark too, and its tick is that of the node that moves it.
type marks struct {
	ledger lock.Ledger
	paused *atomic.Bool // the job's

	mu      sync.Mutex // held while the store is asked, so that paused follows the order of its answers
	claimed mark
}

// A mark is a number in the store.
type mark struct {
	name string
	seen int64
}

// newMarks names the marks. Nodes of two releases share a job's ticks only while
// those names, which begin with their version, stay as they are.
func newMarks(ledger lock.Ledger, j *job) *marks {
	for _, t := range j.triggers {
		// A short period is not to wait for the long one that it has replaced.
		t.mark.name = fmt.Sprintf("timing1:%d,%d,%d:%s", t.Rate, t.Delay, t.Initial, j.name)
	}
	return &marks{ledger: ledger, paused: &j.paused, claimed: mark{name: "job1:" + j.name}}
}

// update sets m to what change makes of its present value, and reports whether
// that is another. A mark that the store has lost is 0.
func (ms *marks) update(ctx context.Context, m *mark, change func(int64) int64) (bool, error) {
	for asked := false; ; asked = true {
		old, next := m.seen, change(m.seen)
		if asked && next == old {
			return false, nil
		}
		found, err := ms.ledger.SwapMark(ctx, m.name, old, next)
		if err != nil {
			return false, unavailable(err)
		}
		if m.seen = found; found == old {
			m.seen = next
			return next != old, nil
		}
	}
}

func (ms *marks) updateClaimed(ctx context.Context, change func(int64) int64) (bool, error) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	changed, err := ms.update(ctx, &ms.claimed, change)
	ms.paused.Store(ms.claimed.seen < 0)
	return changed, err
}

func unavailable(err error) error {
	return weft.Wrap(weft.Unavailable, "", fmt.Errorf("schedule: the store of locks has failed: %w", err))
}

func (ms *marks) read(ctx context.Context) (reading, error) {
	now, err := ms.ledger.Now(ctx)
	if err != nil {
		return reading{}, unavailable(err)
	}
	return reading{now, time.Now()}, nil
}

// claim fires the triggers that are due, and returns the tick that this node has won, or
// zero. After an error it may be called again.
func (ms *marks) claim(ctx context.Context, triggers []*trigger, now time.Time) (tick time.Time, _ error) {
	for _, t := range triggers {
		if t.cron == nil && t.isDue(now) {
			if err := ms.contend(ctx, t, now); err != nil {
				return time.Time{}, err
			}
		}
	}
	mine, err := ms.updateClaimed(ctx, func(last int64) int64 {
		if tick = firstTick(triggers, time.UnixMicro(last), now); last >= 0 && !tick.IsZero() {
			return max(last, now.UnixMicro())
		}
		return last
	})
	if err != nil {
		return time.Time{}, err
	}
	for _, t := range triggers {
		if t.won = (time.Time{}); t.cron != nil && t.isDue(now) {
			t.fire(now)
		}
	}
	if !mine {
		return time.Time{}, nil
	}
	return tick, nil
}

// firstTick returns the earliest tick after last that the triggers give this node, or zero.
func firstTick(triggers []*trigger, last, now time.Time) (first time.Time) {
	for _, t := range triggers {
		tick := t.won
		if t.cron != nil && t.isDue(now) {
			if tick = t.due; !tick.After(last) { // another node has run that one
				tick = t.after(last)
			}
			if tick.After(now) {
				continue
			}
		}
		if tick.After(last) && (first.IsZero() || tick.Before(first)) {
			first = tick
		}
	}
	return first
}

// contend tries for the tick of a timing other than cron.
func (ms *marks) contend(ctx context.Context, t *trigger, now time.Time) error {
	var tick time.Time
	won, err := ms.update(ctx, &t.mark, func(earliest int64) int64 {
		if tick = t.due; earliest > tick.UnixMicro() {
			tick = time.UnixMicro(earliest)
		}
		switch {
		case tick.After(now):
			return earliest
		case t.Rate > 0:
			tick = tick.Add(now.Sub(tick) / t.Rate * t.Rate)
			return tick.Add(t.Rate).UnixMicro()
		case t.Delay > 0:
			return now.Add(hold(t)).UnixMicro()
		case tick.After(t.due): // it has had its one run since this node started
			return earliest
		default:
			return now.Add(t.Initial).UnixMicro()
		}
	})
	switch {
	case err != nil:
		return err
	case won:
		t.due, t.won = tick, tick
		t.fire(now)
	case t.Rate > 0 || t.Delay > 0:
		t.due = time.UnixMicro(t.mark.seen) // follow the timing of the node that has won
	default:
		t.due = time.Time{}
	}
	return nil
}

func hold(t *trigger) time.Duration { return max(t.Delay, minHold) }

// await keeps the marks of delays ahead while the job runs, as a delay has no
// tick until then. If this node dies, they run out.
func (ms *marks) await(ctx context.Context, triggers []*trigger, clock reading, done <-chan Run) Run {
	var renew <-chan time.Time
	if slices.ContainsFunc(triggers, func(t *trigger) bool { return t.delaying }) {
		renew = time.Tick(minHold / 3)
	}
	for {
		select {
		case r := <-done:
			return r
		case <-renew:
		}
		for _, t := range triggers {
			if now := clock.now(); t.delaying && time.UnixMicro(t.mark.seen).Sub(now) < minHold {
				ms.move(ctx, t, now.Add(hold(t)))
			}
		}
	}
}

// startDelay moves a delay's mark to its next tick, which it returns.
func (ms *marks) startDelay(ctx context.Context, t *trigger, clock reading) time.Time {
	if fresh, err := ms.read(ctx); err == nil { // the old reading lags by the time that its reply took
		clock = fresh
	}
	end := t.after(clock.now())
	ms.move(ctx, t, end)
	return end
}

// move sets a delay's mark, unless another node has taken it over. If that fails
// the next run is early or late, but still under its lock.
func (ms *marks) move(ctx context.Context, t *trigger, to time.Time) {
	own, m := t.mark.seen, t.mark
	moved, _ := ms.update(ctx, &m, func(found int64) int64 {
		if found == own || found == 0 {
			return to.UnixMicro()
		}
		return found
	})
	if moved {
		t.mark = m
	}
}

func (ms *marks) setPaused(ctx context.Context, paused bool) error {
	clock, err := ms.read(ctx)
	if err != nil {
		return err
	}
	_, err = ms.updateClaimed(ctx, func(last int64) int64 {
		switch now := clock.time.UnixMicro(); {
		case paused == (last < 0):
			return last
		case paused:
			return -max(last, now)
		default:
			return max(-last, now) // the ticks of the pause have passed
		}
	})
	return err
}
