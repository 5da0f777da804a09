package oracle

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/redisstore"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 0, "how many seeds each test runs, in place of its own number")
	without   = flag.String("without", "", "kinds of steps and faults to leave out, with commas between")
	uncached  = flag.Bool("uncached", false, "turn the cache off on both sides")
)

func enabled(name string) bool { return !slices.Contains(strings.Split(*without, ","), name) }

var shared servertest.Shared

func TestMain(m *testing.M) {
	defer shared.Close()
	m.Run()
}

func TestInMemory(t *testing.T) {
	eachSeed(t, 12, func(t *testing.T, c *comparison) {
		// In a bubble, a sleep ends only once every reader has finished or is waiting.
		synctest.Test(t, func(t *testing.T) { c.run(t, memstore.Use(), 1) })
	})
}

func TestOnRedis(t *testing.T) {
	// On a slow machine each Search finds its entry due, and its refresh looks like a miss.
	eachSeed(t, 10, func(t *testing.T, c *comparison) { c.run(t, useRedis(t), 1) }, "hits of Search")
}

func TestOnRedisWithTwoNodes(t *testing.T) {
	eachSeed(t, 10, func(t *testing.T, c *comparison) { c.run(t, useRedis(t), 2) })
}

// useRedis is a store that does not take a busy machine for a failure.
func useRedis(t *testing.T) weft.Option {
	return redisstore.Use(shared.Redis(t).URL(), redisstore.Timeout(patience))
}

// eachSeed runs n programs with readers in turn, and with readers at once. Each of
// the two stops at its first failure, and must cover all events but the optional ones.
func eachSeed(t *testing.T, n uint64, test func(*testing.T, *comparison), optional ...string) {
	if *seeds != 0 {
		n = *seeds
	}
	for _, mode := range []string{"sequential", "concurrent"} {
		t.Run(mode, func(t *testing.T) {
			counts := new(counts)
			for seed := *firstSeed; seed < *firstSeed+n; seed++ {
				c := &comparison{seed: seed, concurrent: mode == "concurrent", counts: counts}
				if !t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { test(t, c) }) {
					return
				}
			}
			t.Log(counts.of)
			// A run that was narrowed may have no hits, and one that was skipped has no counts.
			if *seeds == 0 && *without == "" && !*uncached && counts.of["requests"] > 0 {
				wantCoverage(t, counts, mode == "concurrent", optional)
			}
		})
	}
}

// A comparison runs one program with and without the cache.
type comparison struct {
	seed       uint64
	concurrent bool
	counts     *counts

	t              *testing.T
	cached, oracle *world
	trace          []string
}

func (c *comparison) run(t *testing.T, store weft.Option, nodes int) {
	p := newProgram(c.seed)
	c.t = t
	c.cached, c.oracle = newWorld(t, p, store, nodes, !*uncached), newWorld(t, p, memstore.Use(), 1, false)
	c.cached.counts = c.counts
	for id, view := range p.views {
		c.note("view %d is %v", id, view)
	}
	for i, r := range p.rounds {
		c.note("round %d", i+1)
		c.inTurn(r.writer)
		if c.concurrent {
			c.atOnce(r.readers)
		} else {
			c.inTurn(r.readers...)
		}
	}
	c.note("ending")
	c.inTurn(p.ending...)
}

func (c *comparison) inTurn(requests ...request) {
	for _, r := range requests {
		got, faulted := c.cached.serve(c.t.Context(), r, nil)
		c.check(r, got, faulted)
	}
}

// atOnce holds the first request in a load while the others arrive. The last of
// those gives up waiting, and then the first goes on, or meets its fault.
func (c *comparison) atOnce(requests []request) {
	requests = slices.Clone(requests)
	if requests[0].fault == outage {
		requests[0].fault = noFault // those who wait for a load may share its error
	}
	got, faulted := make([]answer, len(requests)), make([]bool, len(requests))
	var (
		others  sync.WaitGroup
		running atomic.Int32
	)
	startOthers := sync.OnceFunc(func() {
		for i := 1; i < len(requests); i++ {
			running.Add(1)
			others.Go(func() {
				defer running.Add(-1)
				got[i], _ = c.cached.serve(c.t.Context(), requests[i], nil)
			})
		}
	})
	got[0], faulted[0] = c.cached.serve(c.t.Context(), requests[0], func() {
		startOthers()
		ctx, giveUp := context.WithCancel(c.t.Context())
		defer giveUp()
		if enabled(string(cancelled)) {
			impatient := requests[1]
			others.Go(func() { c.cached.serve(ctx, impatient, nil) })
		}
		time.Sleep(3 * time.Millisecond) // decides only how many join, not what they must get
		if running.Load() > 0 {
			c.counts.add("readers that waited")
		}
	})
	startOthers()
	others.Wait()
	c.note("  at once:")
	for i, r := range requests {
		c.check(r, got[i], faulted[i])
	}
}

// check compares an answer with the oracle's.
func (c *comparison) check(r request, got answer, faulted bool) {
	c.counts.add("requests")
	if faulted {
		c.counts.add("faults")
		c.note("  %v\n      (%s in load %d) %v", r, r.fault, r.nth, got)
		if !explains(r.fault, got) {
			c.fail(r, got, "its own "+string(r.fault))
		}
		return
	}
	c.note("  %v\n      %v", r, got)
	r.fault = noFault
	if want, _ := c.oracle.serve(c.t.Context(), r, nil); got.String() != want.String() {
		c.fail(r, got, want.String())
	}
}

// explains reports whether a request that met a fault may get the answer.
func explains(f fault, got answer) bool {
	switch f {
	case outage:
		return errors.Is(got.err, errOutage)
	case panicked:
		p, inBackground := errors.AsType[*weft.PanicError](got.err)
		return got.panic == any(errOutage) || inBackground && p.Value == any(errOutage)
	}
	return true // where a cancellation is noticed depends on what was cached
}

func (c *comparison) note(format string, args ...any) {
	c.trace = append(c.trace, fmt.Sprintf(format, args...))
}

func (c *comparison) fail(r request, got answer, want string) {
	c.t.Fatalf("\n%s\n\nseed %d: %v\n  with the cache: %v\n  without it:     %s\nTo repeat: go test ./oracle -run '^%s$' -seed %d -seeds 1 -without '%s'",
		strings.Join(c.trace, "\n"), c.seed, r, got, want, strings.ReplaceAll(c.t.Name(), "/", "$/^"), c.seed, *without)
}
