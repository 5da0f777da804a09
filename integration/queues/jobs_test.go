package queues

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/job"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/tx"
)

// failing fails a step as often as left says.
func failing(at string, left *atomic.Int64) hook {
	return func(_ context.Context, step string) error {
		if step == at && left.Add(-1) >= 0 {
			return errBody
		}
		return nil
	}
}

func times(n int64) *atomic.Int64 {
	var left atomic.Int64
	left.Store(n)
	return &left
}

func TestAJobExistsIfAndOnlyIfItsTransactionCommits(t *testing.T) {
	each(t, func(w *world) {
		n := w.node(failing("placed", times(2)))
		w.is(n.Place(ann, "rolled back"), errBody)
		w.must(tx.Do(ann, n.db, tx.Options{}, func(ctx context.Context) error {
			w.is(tx.Do(ctx, n.db, tx.Options{Propagation: tx.Nested}, func(ctx context.Context) error { return n.Place(ctx, "undone") }), errBody)
			must(n.db.ExecContext(ctx, "SAVEPOINT by_hand"))
			w.must(n.Place(ctx, "undone by hand"))
			must(n.db.ExecContext(ctx, "ROLLBACK TO SAVEPOINT by_hand"))
			return n.Place(ctx, "committed")
		}))
		w.must(tx.Do(ann, n.db, tx.Options{ReadOnly: true}, func(ctx context.Context) error { return n.Confirm(ctx, "read only") }))
		w.must(n.Confirm(ann, "in none"))
		w.confirmed(n, 3)
	})
}

func TestTheWritesOfAJobHappenOnceHoweverOftenItRuns(t *testing.T) {
	for _, step := range []string{"confirmed", "after the run", "after the delivery"} {
		t.Run(step, func(t *testing.T) {
			each(t, func(w *world) {
				left := times(2)
				n := w.node(failing(step, left))
				w.must(n.Place(ann, "a"))
				w.confirmed(n, 1)
				equal(w, left.Load(), -1)
			})
		})
	}
}

func TestADuplicateIsRefusedAtTheEnqueueOnAnyNode(t *testing.T) {
	each(t, func(w *world) {
		a, b := w.node(nil), w.node(nil) // whose stores are apart
		inTx := func(n node, then error) error {
			return tx.Do(ann, n.db, tx.Options{}, func(ctx context.Context) error { return errors.Join(n.Once(ctx, "a"), then) })
		}
		w.is(inTx(a, errBody), errBody)
		w.must(inTx(a, nil))
		w.is(inTx(b, nil), dedupe.ErrDuplicate)
		w.must(a.Once(ann, "b"))
		w.is(a.Once(ann, "b"), dedupe.ErrDuplicate)
		w.settle(a)
		equal(w, w.effects("once"), 2)
	})
}

func TestACancellationCommitsWithItsTransactionAndKeepsItsPlace(t *testing.T) {
	each(t, func(w *world) {
		outage := times(0)
		a, b := w.node(failing("before the delivery", outage)), w.node(nil)
		expire := func(ref string) {
			w.must(tx.Do(ann, a.db, tx.Options{}, func(ctx context.Context) error { return a.Expire(ctx, ref) }))
		}
		expire("a")
		w.is(tx.Do(ann, b.db, tx.Options{}, func(ctx context.Context) error { return errors.Join(b.Pay(ctx, "a"), errBody) }), errBody)
		equal(w, w.stored(b, job.Delayed), 1)
		w.must(b.Pay(ann, "a"))
		equal(w, w.stored(b, job.Delayed), 0)

		outage.Store(1 << 30)
		expire("late")
		w.must(b.Pay(ann, "late"))
		outage.Store(0)
		w.must(receipt.Of(a.app).Flush(w.Context(), nil))
		equal(w, w.stored(b, job.Delayed), 0)
	})
}

func TestJobsWaitInTheDatabaseWhileRedisIsDown(t *testing.T) {
	w := newWorld(t, servers.MySQL)
	proxy := servertest.Proxy(t, shared.Redis(t).Addr())
	w.Redis = "redis://" + proxy.Addr()
	proxy.Refuse()
	n := w.node(nil)
	w.must(errors.Join(n.Place(ann, "a"), n.Confirm(ann, "b")))
	proxy.Restore()
	w.confirmed(n, 2)
}

func TestStopHandsBackAJobThatDoesNotFinish(t *testing.T) {
	each(t, func(w *world) {
		attempts := make(chan int, 2)
		slow := func(waits bool) hook {
			return func(ctx context.Context, step string) error {
				if step != "slow" {
					return nil
				}
				if attempts <- job.RunFrom(ctx).Attempt; waits {
					<-ctx.Done()
				}
				return ctx.Err()
			}
		}
		a := w.node(slow(true))
		w.must(a.Slow(ann))
		<-attempts
		ctx, cancel := context.WithTimeout(w.Context(), 12*time.Second)
		defer cancel()
		w.must(a.app.Stop(ctx))
		w.settle(w.node(slow(false)))
		equal(w, <-attempts, 1)
	})
}

func TestALongJobKeepsItsLease(t *testing.T) {
	w := newWorld(t, servers.Postgres)
	w.Lease = 6 * time.Second
	var runs atomic.Int64
	slow := func(ctx context.Context, step string) error {
		if step == "slow" {
			runs.Add(1)
			time.Sleep(2 * w.Lease)
		}
		return ctx.Err()
	}
	a, _ := w.node(slow), w.node(slow)
	w.must(a.Slow(ann))
	w.settle(a)
	equal(w, runs.Load(), 1)
}

func TestARollingUpgradeRunsEachJobOnTheReleaseThatItFits(t *testing.T) {
	each(t, func(w *world) {
		var mu sync.Mutex
		var sent []string
		note := func(what string) {
			mu.Lock()
			defer mu.Unlock()
			sent = append(sent, what)
		}
		enqueuer, old, upgraded := &oldMailer{}, &oldMailer{sent: note}, &newMailer{sent: note}
		w.must(enqueuer.weave(w.node(nil, job.WithoutWorkers()).app))
		n := w.node(nil)
		w.must(errors.Join(enqueuer.Mail(ann, 7), upgraded.weave(n.app), upgraded.Mail(ann, "ann@example.com")))
		w.eventually("the old job waits, with the cause", func() bool {
			waiting := slices.Concat(must(n.jobs.List(ann, job.DefaultQueue, job.Delayed, 9)), must(n.jobs.List(ann, job.DefaultQueue, job.Ready, 9)))
			return len(waiting) == 1 && strings.Contains(waiting[0].Error, "it has no argument address, but [user]") && w.stored(n, job.Delayed) == 1
		})
		w.must(n.app.Stop(w.Context()))
		n = w.node(nil)
		w.must(old.weave(n.app))
		w.settle(n)
		mu.Lock()
		defer mu.Unlock()
		equal(w, strings.Join(sent, ", "), "new ann@example.com, old 7")
	})
}

func TestAFailedJobIsKeptAndReportedOnce(t *testing.T) {
	each(t, func(w *world) {
		var told atomic.Int64
		handler := job.WithFailureHandler(func(ctx context.Context, f job.Failure) {
			if weft.CallerFrom(ctx).User == "ann" && errors.Is(f.Err, errBody) {
				told.Add(1)
			}
		})
		n := w.node(failing("slow", times(1)), handler)
		w.must(n.Slow(ann))
		w.eventually("it has failed", func() bool { return w.stored(n, job.Failed) == 1 })
		w.must(n.jobs.Retry(ann, job.DefaultQueue, must(n.jobs.List(ann, job.DefaultQueue, job.Failed, 1))[0].Ref))
		w.settle(n)
		equal(w, told.Load(), 1)
	})
}
