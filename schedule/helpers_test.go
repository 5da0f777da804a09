package schedule_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/wefttest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// pass lets time pass, and all that is then due happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// A store is one memory store for several nodes. It can be ahead of their clock,
// be down, and lose its marks.
type store struct {
	lock.Store

	mu    sync.Mutex
	ahead time.Duration
	down  bool
	calls int
	era   string // marks of an earlier one are lost
}

func newStore(t *testing.T) *store {
	locker, err := lock.Of(wefttest.NewOn(t, memstore.Use()))
	must(t, err)
	return &store{Store: locker.Ledger().(lock.Store)}
}

func (s *store) set(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

var errDown = errors.New("connection refused")

func (s *store) Now(context.Context) (time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls++; s.down {
		return time.Time{}, errDown
	}
	return time.Now().Add(s.ahead), nil
}

func (s *store) SwapMark(ctx context.Context, name string, old, next int64) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls++; s.down {
		return 0, errDown
	}
	return s.Store.SwapMark(ctx, s.era+name, old, next)
}

type node struct {
	*schedule.Scheduler
	app *weft.App
}

// node returns a running node.
func (s *store) node(t *testing.T) node {
	app := wefttest.NewOn(t, lock.UseStore(s), weft.WithLogger(slog.New(slog.DiscardHandler)))
	scheduler, err := schedule.Of(app)
	must(t, err)
	return node{scheduler, app}
}

// nodes returns n running nodes, each of which has the job.
func (s *store) nodes(t *testing.T, n int, j schedule.Job) (nodes []node) {
	for range n {
		next := s.node(t)
		must(t, next.Add(j))
		nodes = append(nodes, next)
	}
	return nodes
}

func (n node) outcomes() (outcomes []schedule.Outcome) {
	for _, r := range slices.Backward(n.Jobs()[0].Runs) {
		outcomes = append(outcomes, r.Outcome)
	}
	return outcomes
}

func (n node) wantOutcomes(t *testing.T, want ...schedule.Outcome) {
	t.Helper()
	if got := n.outcomes(); !slices.Equal(got, want) {
		t.Errorf("the outcomes are %v, want %v", got, want)
	}
}

// A watch notes when runs begin.
type watch struct {
	began time.Time
	takes time.Duration

	mu   sync.Mutex
	runs []time.Duration
}

func newWatch(takes time.Duration) *watch { return &watch{began: time.Now(), takes: takes} }

func (w *watch) run(context.Context) error {
	w.mu.Lock()
	w.runs = append(w.runs, time.Since(w.began))
	w.mu.Unlock()
	time.Sleep(w.takes)
	return nil
}

func (w *watch) job(fleet bool, timings ...schedule.Timing) schedule.Job {
	return schedule.Job{Name: "job", Timings: timings, Fleet: fleet, Run: w.run}
}

// want takes the times at which runs began, as "0s 1m30s".
func (w *watch) want(t *testing.T, times string) {
	t.Helper()
	var want []time.Duration
	for field := range strings.FieldsSeq(times) {
		d, err := time.ParseDuration(field)
		must(t, err)
		want = append(want, d)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(w.runs, want) {
		t.Errorf("runs began at %v, want %v", w.runs, want)
	}
}

// run is a subtest in a bubble, whose clock starts at midnight UTC on 1 January 2000.
func run(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// aloneAndInFleet tests what is the same for one node, and for a fleet of three.
func aloneAndInFleet(t *testing.T, name string, test func(t *testing.T, fleet bool, nodes int)) {
	run(t, name+" alone", func(t *testing.T) { test(t, false, 1) })
	run(t, name+" in a fleet", func(t *testing.T) { test(t, true, 3) })
}

var (
	cronMinutely  = schedule.Timing{Cron: "0 * * * * *"}
	rateMinutely  = schedule.Timing{Rate: time.Minute}
	delayMinutely = schedule.Timing{Delay: time.Minute}
	minutely      = []schedule.Timing{cronMinutely, rateMinutely, delayMinutely}
)
