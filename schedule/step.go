package schedule

import (
	"context"
	"slices"
	"time"
)

// retryEvery is how soon a store that is down is asked again. A tick waits for it.
const retryEvery = time.Second

// A reading is the job's time, which may be the store's, at a moment of this
// node's. So this node's clock only ever measures how much time has passed.
type reading struct{ time, taken time.Time }

func (r reading) now() time.Time { return r.time.Add(time.Since(r.taken)) }

func (j *job) start() {
	if !slices.ContainsFunc(j.triggers, func(t *trigger) bool { return !t.disabled() }) {
		return
	}
	j.started = time.Now()
	if j.fleet != nil {
		j.wake(0) // Start does not wait for the store
		return
	}
	j.planFirst(j.started)
	j.sleep(time.Now())
}

func (j *job) stop() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.timer != nil {
		j.timer.Stop()
	}
}

func (j *job) planFirst(started time.Time) {
	for _, t := range j.triggers {
		t.due = t.first(started)
	}
	j.started = time.Time{}
}

// publish returns the earliest planned tick, or zero, and shows it in the status.
func (j *job) publish() (next time.Time) {
	for _, t := range j.triggers {
		if !t.due.IsZero() && (next.IsZero() || t.due.Before(next)) {
			next = t.due
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.next = next
	return next
}

// sleep has the next step run at the next tick.
func (j *job) sleep(now time.Time) {
	if next := j.publish(); !next.IsZero() {
		j.wake(next.Sub(now))
	}
}

func (j *job) wake(after time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.scheduler.app.Stopping() {
		j.timer = time.AfterFunc(after, func() { j.scheduler.steps.Go(context.Background(), j.step) })
	}
}

// step runs the job once for all the ticks that have come, if they are this node's.
func (j *job) step(ctx context.Context) {
	clock, mine, err := j.claim(ctx)
	if err != nil {
		if !j.cutOff && !j.scheduler.app.Stopping() {
			j.record(ctx, Run{Began: time.Now(), Outcome: Failed, Err: err})
		}
		j.cutOff = true
		j.wake(retryEvery)
		return
	}
	j.cutOff = false
	if mine {
		j.publish()
		j.run(ctx, clock)
	}
	for _, t := range j.triggers {
		if t.delaying && j.fleet != nil {
			t.due = j.fleet.startDelay(ctx, t, clock)
		} else if t.delaying {
			t.due = t.after(clock.now())
		}
		if t.delaying = false; mine {
			t.skipTo(clock.now())
		}
	}
	j.sleep(clock.now())
}

// claim fires the triggers that are due, and reports whether the job is to run.
func (j *job) claim(ctx context.Context) (clock reading, mine bool, err error) {
	if j.fleet != nil {
		j.scheduler.asking <- struct{}{}
		defer func() { <-j.scheduler.asking }()
	}
	if j.scheduler.app.Stopping() { // leave the tick to a node that is staying
		return clock, false, context.Canceled
	}
	if j.fleet == nil {
		now := time.Now()
		return reading{now, now}, j.fireDue(now) && !j.paused.Load(), nil
	}
	if clock, err = j.fleet.read(ctx); err != nil {
		return clock, false, err
	}
	if !j.started.IsZero() {
		j.planFirst(clock.time.Add(j.started.Sub(clock.taken)))
	}
	mine, err = j.fleet.claim(ctx, j.triggers, clock.time)
	return clock, mine, err
}

func (j *job) fireDue(now time.Time) (fired bool) {
	for _, t := range j.triggers {
		if t.isDue(now) {
			t.fire(now)
			fired = true
		}
	}
	return fired
}

func (j *job) run(ctx context.Context, clock reading) {
	switch {
	case !j.busy.CompareAndSwap(false, true):
		j.record(ctx, Run{Began: time.Now(), Outcome: Skipped})
	case j.fleet != nil:
		j.fleet.await(ctx, j.triggers, clock, j.launch(ctx, false))
	default:
		<-j.launch(ctx, false)
	}
}
