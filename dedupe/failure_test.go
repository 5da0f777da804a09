package dedupe_test

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/dedupe/internal/fixture"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/wefttest"
)

func TestLostReplyDoesNotMakeACallerItsOwnDuplicate(t *testing.T) {
	inShop(t, func(r *rig) {
		r.deaf.Store(1)
		r.gives(1)(r.Order(ann, tea))

		r.deaf.Store(1000)
		r.fails(weft.Unavailable)(r.Order(bob, tea))
		synctest.Wait()
		r.deaf.Store(0)
		r.gives(2)(r.Order(bob, tea))
	})
}

func TestSuccessInAnOutageIsRecordedAfterIt(t *testing.T) {
	inShop(t, func(r *rig) {
		_, other := r.node()
		r.work = func(*fixture.Receipt) error {
			r.down.Store(true)
			r.fails(weft.Unavailable)(r.Pay(ann, "t1", 250)) // a duplicate, which owes a change for the same key
			for i := range 10_000 {
				r.fails(weft.Unavailable)(r.Pay(bob, strconv.Itoa(i), 1))
			}
			return nil
		}
		r.gives(1)(r.Pay(ann, "t1", 250))
		r.work = nil
		time.Sleep(20 * time.Second)
		r.down.Store(false)
		time.Sleep(time.Second)
		r.gives(1)(other.Pay(ann, "t1", 250))
	})
}

func TestRunningAttemptRestoresARecordThatTheStoreLost(t *testing.T) {
	inShop(t, func(r *rig) {
		r.work = func(*fixture.Receipt) error {
			r.work = nil
			r.wipe()
			time.Sleep(4 * time.Second)
			r.fails(dedupe.ErrInProgress)(r.Order(ann, tea))
			r.wipe()
			return nil
		}
		r.gives(1)(r.Order(ann, tea))
		r.fails(dedupe.ErrDuplicate)(r.Order(ann, tea))
	})
}

func TestAttemptOfADeadNodeEndsWithItsLease(t *testing.T) {
	inShop(t, func(r *rig) {
		dead, _ := r.node()
		_, _, err := newGuard(r, dead).Begin(ann, dedupe.Submission{Key: "k"})
		is(r, err, nil)
		is(r, dead.Stop(r.Context()), nil)
		g := newGuard(r, r.app)
		time.Sleep(15*time.Second - 1)
		is(r, g.Do(ann, dedupe.Submission{Key: "k"}, nothing), dedupe.ErrInProgress)
		time.Sleep(time.Nanosecond)
		is(r, g.Do(ann, dedupe.Submission{Key: "k"}, nothing), nil)
	})
}

func TestStopReportsOnlyASuccessThatWasNeverRecorded(t *testing.T) {
	inShop(t, func(r *rig) {
		app, err := weft.New("test", dedupe.UseStore(&r.line), weft.WithLogger(r.app.Logger()))
		is(r, err, nil)
		is(r, app.Start(r.Context()), nil)
		is(r, newGuard(r, app).Do(ann, dedupe.Submission{Key: "k"}, func(context.Context) error { r.down.Store(true); return nil }), nil)
		is(r, app.Stop(r.Context()), errDown)

		r.fails(weft.Unavailable)(r.Order(ann, tea))
		is(r, r.app.Stop(r.Context()), nil)
	})
}

func TestFullMemoryRefusesNewSubmissionsAndForgetsNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGuard(t, wefttest.NewOn(t, memstore.Use(memstore.DedupeBytes(64<<10))))
		is(t, g.Do(ann, dedupe.Submission{Key: "first"}, nothing), nil)
		for i := range 5000 {
			_ = g.Do(as("", strconv.Itoa(i)), dedupe.Submission{Key: "k"}, nothing)
		}
		is(t, g.Do(ann, dedupe.Submission{Key: "second"}, nothing), weft.Unavailable)
		is(t, g.Do(ann, dedupe.Submission{Key: "first"}, nothing), dedupe.ErrDuplicate)
		time.Sleep(time.Hour)
		is(t, g.Do(ann, dedupe.Submission{Key: "second"}, nothing), nil)
	})
}

func TestOneClientCannotFillTheStore(t *testing.T) {
	for name, c := range map[string]struct {
		greedy func(i int) context.Context
		other  context.Context
	}{
		"a user":            {func(int) context.Context { return as("", "bob") }, as("", "ann")},
		"a tenant's users":  {func(i int) context.Context { return as("busy", strconv.Itoa(i)) }, ann},
		"a network of IPv6": {func(i int) context.Context { return from("2001:db8::" + strconv.Itoa(i)) }, from("192.0.2.1")},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newGuard(t, wefttest.NewOn(t, memstore.Use(memstore.DedupeBytes(256<<10))))
				submit := func(ctx context.Context, i int) error {
					return g.Do(ctx, dedupe.Submission{Key: strconv.Itoa(i)}, nothing)
				}
				for i := range 5000 {
					_ = submit(c.greedy(i), i)
				}
				is(t, submit(c.greedy(5000), 5000), dedupe.ErrTooMany)
				is(t, submit(c.greedy(0), 0), dedupe.ErrDuplicate)
				for i := range 10 {
					is(t, submit(c.other, i), nil)
				}
				time.Sleep(time.Hour)
				is(t, submit(c.greedy(5000), 5000), nil)
			})
		})
	}
}
