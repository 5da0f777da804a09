package receipt

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/tasks"
)

const (
	sweepEvery = time.Second
	markLinger = 50 * time.Millisecond
)

// run starts the table's goroutine, once.
func (t *Table) run() {
	t.running.Do(func() { t.loop.Go(context.Background(), t.work) })
}

func (t *Table) nudge() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *Table) work(ctx context.Context) {
	ticks := time.NewTicker(sweepEvery)
	defer ticks.Stop()
	failing := false
	for sweep, more := true, false; !t.setUp.Load().none; {
		_, full, err := t.pass(ctx, sweep)
		if sweep {
			more = full
		}
		if err != nil && !failing && ctx.Err() == nil {
			t.log().WarnContext(ctx, "weft: the table of receipts cannot be used; retrying", "error", err)
		}
		wake := t.wake
		if failing = err != nil; failing {
			wake = nil
		}
		// With a backlog, the next batch follows as soon as the last has been delivered.
		if sweep = more && !failing && t.count(&t.taken) == 0; sweep {
			continue
		}
		select {
		case <-ticks.C:
			sweep = true
		case <-wake:
			tasks.Sleep(ctx, markLinger)
		case <-ctx.Done():
			return
		}
	}
}

func (t *Table) count(n *int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return *n
}

// pass does one round of background work. It marks finished rows before it sweeps, or it would
// deliver them again.
func (t *Table) pass(ctx context.Context, sweep bool) (earliest dues, more bool, err error) {
	if err := lock(ctx, t.passing); err != nil {
		return earliest, false, err
	}
	defer func() { <-t.passing }()
	s := t.ready(ctx)
	if s.err != nil || s.none {
		return dues{math.MaxInt64, math.MaxInt64}, false, s.err
	}
	defer t.awaitPause(ctx)()
	if sweep {
		t.resolveDoubts(ctx)
		err = t.renew(ctx)
	}
	if err = cmp.Or(err, t.mark(ctx)); err == nil && sweep {
		if earliest, err = t.survey(ctx, s.db); err == nil && !t.outbox.draining.Load() {
			more, err = t.sweep(ctx, earliest)
			t.countWaiting(ctx, earliest)
		}
	}
	if reply := sqlerr.Of(err); reply.From != 0 && !reply.Clashed() && !sqlerr.Down(err) {
		t.recheck(ctx)
	}
	return earliest, more, err
}
