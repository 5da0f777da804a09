package schedule

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/lock"
)

// maxWaits is how often a node waits for one turn of another. By then that
// node has the job's lock, which keeps the order, or it is dead.
const maxWaits = 10

// A turn is a tick that a node has taken from the record. With [All], no other is
// taken until it ends, or the later tick could be the first to reach the lock.
type turn struct {
	ID   uint32 // never 0
	Tick time.Time
	Late bool `json:",omitzero"`
}

func newTurnID() uint32 { return rand.Uint32() | 1 }

func (r *record) endTurn(id uint32) {
	if r.Turn.ID == id {
		r.Turn = turn{}
	}
}

// take ends a turn, and begins one with the given id for the next tick that is owed. It returns
// another node's turn if that must end first, and zero if no tick is owed. It may be repeated after
// a lost reply. A record that the store has lost owes only the ticks after since.
func (j *job) take(ctx context.Context, ended, id uint32, since, now time.Time) (t turn, _ error) {
	n := maxMissed
	if j.missed == Once {
		n = 1
	}
	err := j.record.update(ctx, func(r *record) {
		if t = (turn{}); r.Through.IsZero() {
			r.Through = since
		}
		r.endTurn(ended)
		switch ticks := j.owed(r.Through, now, n); {
		case r.Paused:
			r.endTurn(id)
			return
		case r.Turn.ID == id:
		case len(ticks) == 0 && len(r.Returned) == 0:
			return
		case r.Turn.ID != 0 && j.missed == All:
		case len(r.Returned) > 0 && (j.missed == All || len(ticks) == 0):
			r.Turn, r.Returned = turn{id, r.Returned[0], true}, r.Returned[1:]
		default:
			r.Turn, r.Through, r.Returned = turn{id, ticks[0], ticks[0].Before(j.since)}, ticks[0], nil
		}
		t = r.Turn
	})
	return t, err
}

// giveBack makes a tick owed again. It goes on trying while the store is down, unless the App stops.
func (j *job) giveBack(ctx context.Context, t turn) {
	const keptReturns = 16
	for {
		err := j.record.update(ctx, func(r *record) {
			r.endTurn(t.ID)
			if i, known := slices.BinarySearchFunc(r.Returned, t.Tick, time.Time.Compare); !known && !r.Paused && !slices.Contains(r.Returns, t.ID) {
				r.Returned = slices.Insert(r.Returned, i, t.Tick)
				r.Returned, r.Returns = r.Returned[max(len(r.Returned)-maxMissed, 0):], append(r.Returns[max(len(r.Returns)-keptReturns, 0):], t.ID)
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
	var ended, awaited uint32
	id, waits := newTurnID(), 0
	for since, until := first.Add(-1), clock.now(); !j.scheduler.app.Stopping(); {
		switch t, err := j.take(ctx, ended, id, since, until); {
		case err != nil:
			j.reportOutage(ctx, err)
			tasks.Sleep(ctx, retryEvery)
		case t.ID == 0:
			return
		case t.ID == id:
			j.runTurn(ctx, clock, t)
			since, ended, id = t.Tick, id, newTurnID()
		default:
			if t.ID != awaited {
				awaited, waits = t.ID, 0
			}
			if waits++; waits == maxWaits {
				ended = awaited
			}
			tasks.Sleep(ctx, retryEvery)
		}
		if j.missed == All {
			until = clock.now()
		}
	}
	// The next node to start goes on at once.
	if known := j.record.last(); known != nil {
		if ended != 0 && known.Turn.ID == ended {
			_ = j.record.update(ctx, func(r *record) { r.endTurn(ended) })
		}
		_, _ = j.marks.updateClaimed(ctx, func(last int64) int64 { return min(last, known.settled().UnixMicro()) })
	}
}

func (j *job) runTurn(ctx context.Context, clock reading, t turn) {
	if run := j.runWhenLockAnswers(ctx, clock, t.Tick); isNotRun(run) || run.Outcome == Skipped && (t.Late || j.missed == All) {
		j.giveBack(ctx, t)
		tasks.Sleep(ctx, retryEvery)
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
