package receipts

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
)

var seeds = flag.Uint64("seeds", 2, "how many random programs run on each database")

type payMethod = func(*bank, context.Context, string, int, work) (payment, error)

// An interruption returns the work that a call does after its insert, or nil.
type interruption = func(cancel context.CancelFunc) work

// TestInterruptedWritesHappenOnce sends each payment as random twins to two nodes, interrupts
// them at random, and then retries it until it has an answer.
func TestInterruptedWritesHappenOnce(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			each(t, func(w *world) { w.interruptPayments(rand.New(rand.NewPCG(seed, 0))) })
		})
	}
}

func (w *world) interruptPayments(random *rand.Rand) {
	const payments = 25
	redis := servertest.Redis(w)
	methods := []payMethod{(*bank).Pay, (*bank).PayInside}
	interruptions := []interruption{
		func(context.CancelFunc) work { return nil },
		func(context.CancelFunc) work { return fail },
		func(context.CancelFunc) work { return func(context.Context) error { panic(errBody) } },
		func(cancel context.CancelFunc) work { return func(context.Context) error { cancel(); return nil } },
		func(cancel context.CancelFunc) work { go cancel(); return nil },
		func(context.CancelFunc) work {
			return func(context.Context) error { _, err := redis.Do("FLUSHALL"); return err }
		},
	}
	changes := []func(*settings){onRedis(redis.URL())}
	if w.db.Kind != servers.SQLite { // which has no connection to cut, and one writer at a time
		proxy, via := w.viaProxy()
		changes, methods = append(changes, via), append(methods, (*bank).PayAside)
		for _, text := range []string{"begin", "weft_receipt", "into payments", "commit"} {
			for _, drop := range []bool{false, true} {
				interruptions = append(interruptions, func(context.CancelFunc) work {
					proxy.SetTrap(servers.Trap{Text: text, Anywhere: true, Drop: drop})
					return nil
				})
			}
		}
	}
	nodes := []node{w.node(changes...), w.node(changes...)}

	for i := range payments {
		ref, kind := fmt.Sprint("t", i), random.IntN(len(methods))
		pay := func(n node, interrupt interruption) (err error) {
			ctx, cancel := context.WithCancel(ann)
			defer cancel()
			defer func() {
				if p := recover(); p != nil {
					err = fmt.Errorf("panic: %v", p)
				}
			}()
			got, err := methods[kind](n.bank, ctx, ref, 1, interrupt(cancel))
			if want := (payment{ref, i + 1}); err == nil && got != want {
				w.Errorf("got %v, want %v", got, want)
			}
			return err
		}
		var twins sync.WaitGroup
		for range 1 + random.IntN(3) {
			n, how := random.IntN(2), random.IntN(len(interruptions))
			twins.Go(func() {
				w.Logf("%s by method %d on node %d, with interruption %d: %v", ref, kind, n, how, pay(nodes[n], interruptions[how]))
			})
		}
		twins.Wait()
		if random.IntN(2) == 0 {
			must(redis.Do("FLUSHALL"))
		}
		var err error
		w.eventually(ref+" has an answer", func() bool {
			err = pay(nodes[random.IntN(2)], interruptions[0])
			return !errors.Is(err, dedupe.ErrInProgress) && !errors.Is(err, weft.Unavailable)
		})
		// Only a call that goes on after its commit can fail with its work done.
		if err != nil && (kind == 0 || !errors.Is(err, dedupe.ErrDuplicate)) {
			w.Fatalf("the retry of %s got %v", ref, err)
		}
		equal(w, w.payments(ref), 1)
		for _, n := range nodes {
			w.eventually("the cache follows "+ref, func() bool { balance, _ := n.Balance(ann); return balance == i+1 })
		}
		if err == nil {
			defer func() {
				w.eventually(ref+" is recorded", func() bool { return w.records(ref, audit.StatusSuccess) > 0 })
				equal(w, w.records(ref, audit.StatusSuccess), 1)
			}()
		}
	}
}
