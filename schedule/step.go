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
	if j.marks != nil {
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
	clock, tick, err := j.claim(ctx)
	if err != nil {
		j.reportOutage(ctx, err)
		j.wake(retryEvery)
		return
	}
	j.outageReported = false
	mine := !tick.IsZero()
	if mine {
		if j.publish(); j.missed == Skip {
			j.markHandled(ctx, clock.time)
			j.run(ctx, clock, tick)
		} else {
			j.catchUp(ctx, clock, tick)
		}
	}
	for _, t := range j.triggers {
		if t.delaying && j.marks != nil {
			t.due = j.marks.startDelay(ctx, t, clock)
		} else if t.delaying {
			t.due = t.after(clock.now())
		}
		if t.delaying = false; mine {
			t.skipTo(clock.now())
		}
	}
	j.sleep(clock.now())
}

func (j *job) reportOutage(ctx context.Context, err error) {
	if !j.outageReported && !j.scheduler.app.Stopping() {
		j.note(ctx, Run{Began: time.Now(), Outcome: Failed, Err: err})
	}
	j.outageReported = true
}

// claim fires the triggers that are due. It returns the tick that the job is to run for, or zero.
func (j *job) claim(ctx context.Context) (clock reading, tick time.Time, err error) {
	if _, lasting := j.scheduler.store(); lasting || j.marks != nil {
		j.scheduler.asking <- struct{}{}
		defer func() { <-j.scheduler.asking }()
	}
	if j.scheduler.app.Stopping() { // leave the tick to a node that is staying
		return clock, tick, context.Canceled
	}
	paused, err := j.record.isPaused(ctx, j.marks != nil)
	if err != nil {
		return clock, tick, err
	}
	mine, now := false, time.Now()
	if j.marks == nil {
		clock, tick = reading{now, now}, j.publish()
		mine = j.fireDue(now)
	} else if clock, err = j.marks.read(ctx); err == nil {
		if err = j.planOnce(ctx, clock); err == nil {
			planned := j.publish()
			tick, err = j.marks.claim(ctx, j.triggers, clock.time)
			if mine = !tick.IsZero(); j.missed != Skip { // the record tells which ticks have run since
				tick = planned
			}
		}
	}
	if !mine || paused {
		tick = time.Time{}
	}
	return clock, tick, err
}

// planOnce plans the first ticks of a job that goes by the store's clock.
func (j *job) planOnce(ctx context.Context, clock reading) error {
	if j.started.IsZero() {
		return nil
	}
	started := clock.time.Add(j.started.Sub(clock.taken))
	if j.missed != Skip {
		return j.planMissed(ctx, started)
	}
	j.planFirst(started)
	return nil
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

func (j *job) run(ctx context.Context, clock reading, tick time.Time) Run {
	switch {
	case !j.busy.CompareAndSwap(false, true):
		skipped := Run{Began: time.Now(), Tick: tick, Outcome: Skipped}
		j.note(ctx, skipped)
		return skipped
	case j.marks != nil:
		return j.marks.await(ctx, j.triggers, clock, j.launch(ctx, Run{Tick: tick}))
	default:
		return <-j.launch(ctx, Run{Tick: tick})
	}
}
