package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/fleet"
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
