package schedule

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weft/weft/fleet"
	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/lock"
)

// Missed says what becomes of the ticks that pass while no node runs. Except with [Skip], the job
// needs cron timings, a lock, and a shared store or a datasource. The ticks of a pause never run.
type Missed int

// The values of missed=.
const (
	Skip Missed = iota // none runs
	Once               // the latest runs
	All                // each runs, in order, and so do those that pass during a run
)

// maxMissed is how many ticks [All] makes up for: the latest.
const maxMissed = 1000

func (j *job) checkMissed(isFleet bool) error {
	switch {
	case j.missed < Skip || j.missed > All:
		return fmt.Errorf("missed is %d; use Skip, Once or All", j.missed)
	case j.missed == Skip:
		return nil
	case slices.ContainsFunc(j.triggers, func(t *trigger) bool { return t.Cron == "" }):
		return errors.New("missed is for cron, since a rate or a delay runs at each start anyway; leave it out")
	case !isFleet:
		return errors.New("missed is for a job that runs on one node; add //weft:lock, or set Fleet")
	}
	return nil
}

// checkStore is for a job that makes up for missed ticks. A store that is down is left for later.
func (j *job) checkStore(ctx context.Context) error {
	store, err := fleet.Of(j.scheduler.app), errors.ErrUnsupported
	if store != nil {
		_, err = fleet.Load(ctx, store, recordName(j.name))
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("job %q has missed=, and nothing remembers its last tick; give the app a datasource, sqlstore.Use or redisstore.Use: %w", j.name, err)
	}
	return nil
}

// planMissed makes the first tick that is owed due. A new job owes none.
func (j *job) planMissed(ctx context.Context, started time.Time) error {
	err := j.record.update(ctx, func(r *record) {
		if r.Through.IsZero() {
			r.Through = started
		}
	})
	if err == nil {
		j.since = started
		j.planFirst(j.record.last().settled())
	}
	return err
}

// settled returns the time until which no tick is owed.
func (r *record) settled() time.Time {
	if len(r.Returned) > 0 {
		return r.Returned[0].Add(-time.Microsecond)
	}
	return r.Through
}

// owed returns the latest n ticks that are after through and not after now, in order. It looks
// back only as far as it must.
func (j *job) owed(through, now time.Time, n int) (ticks []time.Time) {
	for back := time.Second; len(ticks) < n; back *= 2 {
		from, last := now.Add(-back), back >= min(now.Sub(through), recordLifetime)
		if last {
			from = now.Add(-min(now.Sub(through), recordLifetime))
		}
		ticks = ticks[:0]
		for _, t := range j.triggers {
			for tick := t.first(from); !tick.IsZero() && !tick.After(now); tick = t.after(tick) {
				ticks = append(ticks, tick)
			}
		}
		slices.SortFunc(ticks, time.Time.Compare)
		if ticks = slices.CompactFunc(ticks, time.Time.Equal); last {
			break
		}
	}
	return ticks[max(len(ticks)-n, 0):]
}

// A turn is a tick that this node has taken from the record.
type turn struct {
	tick time.Time
	late bool
}

// take claims the next tick that is owed, which is zero if there is none. A record that the
// store has lost owes only the ticks after since.
func (j *job) take(ctx context.Context, since, now time.Time) (t turn, _ error) {
	n := maxMissed
	if j.missed == Once {
		n = 1
	}
	err := j.record.update(ctx, func(r *record) {
		if t = (turn{}); r.Through.IsZero() {
			r.Through = since
		}
		if r.Paused {
			return
		}
		if ticks := j.owed(r.Through, now, n); len(r.Returned) > 0 && (j.missed == All || len(ticks) == 0) {
			t, r.Returned = turn{r.Returned[0], true}, r.Returned[1:]
		} else if len(ticks) > 0 {
			t, r.Through, r.Returned = turn{ticks[0], ticks[0].Before(j.since)}, ticks[0], nil
		}
	})
	return t, err
}

// giveBack makes a tick owed again. It goes on trying while the store is down, unless the App stops.
func (j *job) giveBack(ctx context.Context, tick time.Time) {
	const keptReturns = 16
	id := rand.Uint32()
	for {
		err := j.record.update(ctx, func(r *record) {
			if i, known := slices.BinarySearchFunc(r.Returned, tick, time.Time.Compare); !known && !r.Paused && !slices.Contains(r.Returns, id) {
				r.Returned = slices.Insert(r.Returned, i, tick)
				r.Returned, r.Returns = r.Returned[max(len(r.Returned)-maxMissed, 0):], append(r.Returns[max(len(r.Returns)-keptReturns, 0):], id)
			}
		})
		if err == nil {
			return
		}
		if j.reportOutage(ctx, err); j.scheduler.app.Stopping() || !tasks.Sleep(ctx, retryEvery) {
			return
		}
	}
}

// catchUp runs the ticks that are owed, for the claim of first. One that is late waits for the
// job's lock, as each does with [All]. It waits in the record, so that the ticks keep their order.
func (j *job) catchUp(ctx context.Context, clock reading, first time.Time) {
	app := j.scheduler.app
	for since, until := first.Add(-1), clock.now(); !app.Stopping(); {
		t, err := j.take(ctx, since, until)
		if err != nil {
			j.reportOutage(ctx, err)
			tasks.Sleep(ctx, retryEvery)
			continue
		}
		if t.tick.IsZero() {
			return
		}
		since = t.tick
		if run := j.runWhenLockAnswers(ctx, clock, t.tick); isNotRun(run) || run.Outcome == Skipped && (t.late || j.missed == All) {
			j.giveBack(ctx, t.tick)
			tasks.Sleep(ctx, retryEvery)
		}
		if j.missed == All {
			until = clock.now()
		}
	}
	if known := j.record.last(); known != nil { // the next node to start goes on at once
		_, _ = j.marks.updateClaimed(ctx, func(last int64) int64 { return min(last, known.settled().UnixMicro()) })
	}
}

// runWhenLockAnswers keeps the tick while the store is down, since it could not be given back either.
func (j *job) runWhenLockAnswers(ctx context.Context, clock reading, tick time.Time) Run {
	for pause := (retry.Backoff{First: retryEvery, Max: 4 * retryEvery}); ; {
		if run := j.run(ctx, clock, tick); !isNotRun(run) || !pause.Sleep(ctx) || j.scheduler.app.Stopping() {
			return run
		}
	}
}

func isNotRun(run Run) bool {
	_, ok := errors.AsType[*lock.NotRunError](run.Err)
	return ok
}

// markHandled records that no tick until through is owed. A job with [Skip] calls it, so that
// another release of the job, which catches up on missed ticks, does not repeat these.
func (j *job) markHandled(ctx context.Context, through time.Time) {
	if known := j.record.last(); j.marks == nil || known == nil || known.Through.IsZero() {
		return
	}
	_ = j.record.update(ctx, func(r *record) { // if it fails, the next tick does it
		if through.After(r.Through) {
			r.Through, r.Returned = through, nil
		}
	})
}
