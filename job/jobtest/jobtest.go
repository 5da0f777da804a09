// Package jobtest checks that an engine behaves as //weft:job needs.
package jobtest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/job"
)

// Engine tests the engines that open returns, which must share their jobs. Each test's Apps have a
// name of their own, so the server need not be empty. The tests use the real clock, and run in parallel.
func Engine(t *testing.T, open func(*weft.App) (job.Engine, error)) {
	t.Helper()
	for name, test := range map[string]func(*rig){
		"EachJobRunsOnceOnOneOfTheNodes":       eachRunsOnce,
		"APayloadComesBack":                    payloadComesBack,
		"NoJobRunsEarly":                       noneRunsEarly,
		"AttemptsAreCountedAndAFailureIsKept":  attemptsAreCounted,
		"AKeyIsTakenUntilItsJobBegins":         keyIsTaken,
		"ACancelledJobDoesNotRunAgain":         cancelledDoesNotRun,
		"AQueueHasItsOwnBound":                 queuesAreBounded,
		"AnUnknownNameWaits":                   unknownNameWaits,
		"StopWaitsForARunningJob":              stopWaits,
		"AStampOnlyGrows":                      stampGrows,
		"AnotherAppHasOtherJobs":               appsAreApart,
		"TheLatestFailuresAreListedAndRemoved": failuresAreListed,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &rig{T: t, name: "Jobtest." + rand.Text(), open: open}
			r.engine = r.node()
			test(r)
		})
	}
}

// A rig is one test's Apps.
type rig struct {
	*testing.T
	name   string
	open   func(*weft.App) (job.Engine, error)
	engine job.Engine

	mu   sync.Mutex
	runs []attempt
}

// An attempt is at the job whose payload has the label.
type attempt struct {
	label  string
	number int
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) node() job.Engine {
	r.Helper()
	app, err := weft.New(r.name, weft.WithLogger(slog.New(slog.NewTextHandler(r.Output(), nil))))
	r.must(err)
	engine, err := r.open(app)
	r.must(err)
	r.Cleanup(func() { r.must(engine.Close()) })
	r.must(engine.Start(r.Context()))
	return engine
}

func message(label string) job.Message {
	payload, _ := json.Marshal(map[string]string{"label": label}) // it is plain data
	return job.Message{ID: rand.Text(), Name: "known", Queue: job.DefaultQueue, Attempts: 1, Payload: payload}
}

func (r *rig) keyed(label, key string) job.Message {
	m := message(label)
	m.Key = r.key(key)
	return m
}

func (r *rig) key(key string) string { return strings.TrimPrefix(r.name, "Jobtest.") + key }

func labelOf(payload []byte) string {
	var fields map[string]string
	if err := json.Unmarshal(payload, &fields); err != nil {
		return err.Error()
	}
	return fields["label"]
}

func (r *rig) put(messages ...job.Message) { r.Helper(); r.must(r.engine.Put(r.Context(), messages)) }

// work has a new node run the jobs of two queues, with two workers in each. do may be nil.
func (r *rig) work(do func(attempt) job.Result) (stop func()) {
	r.Helper()
	run := func(_ context.Context, name string, payload []byte, number int) job.Result {
		if name != "known" {
			return job.Result{Next: job.Postpone, After: time.Hour}
		}
		a := attempt{labelOf(payload), number}
		r.mu.Lock()
		r.runs = append(r.runs, a)
		r.mu.Unlock()
		if do == nil {
			return job.Result{}
		}
		return do(a)
	}
	end, err := r.node().Work(job.Plan{Queues: map[string]int{job.DefaultQueue: 2, "other": 2}, Names: []string{"known"}, Run: run})
	r.must(err)
	stop = sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if err := end(ctx); err != nil {
			r.Error(err)
		}
	})
	r.Cleanup(stop)
	return stop
}

func (r *rig) seen() []attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.runs)
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("timed out waiting until %s; the attempts are %v, and the jobs %v", what, r.seen(), r.counts())
		}
	}
}

// counts returns the App's jobs by state, and has no zero.
func (r *rig) counts() map[job.State]int64 {
	r.Helper()
	queues, err := r.engine.Queues(r.Context())
	r.must(err)
	counts := map[job.State]int64{}
	for _, q := range queues {
		for state, n := range q.Jobs {
			if n > 0 {
				counts[state] += n
			}
		}
	}
	return counts
}

func (r *rig) await(state job.State, n int64) {
	r.Helper()
	r.eventually("enough jobs are "+string(state), func() bool { return r.counts()[state] == n })
}

// ends waits until no job is left, and checks which have run, in any order.
func (r *rig) ends(labels ...string) {
	r.Helper()
	r.eventually("no job is left", func() bool { return len(r.seen()) >= len(labels) && len(r.counts()) == 0 })
	var got []string
	for _, a := range r.seen() {
		got = append(got, a.label)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(labels))) {
		r.Errorf("the runs are %q, want %q", got, labels)
	}
}

func (r *rig) list(state job.State, limit int) []job.Stored {
	r.Helper()
	jobs, err := r.engine.List(r.Context(), job.DefaultQueue, state, limit)
	r.must(err)
	return jobs
}

func (r *rig) finds(want bool, do func(context.Context, string, string) (bool, error), queue, ref string) {
	r.Helper()
	if found, err := do(r.Context(), queue, ref); found != want || err != nil {
		r.Errorf("for %q in %s, got %t and %v, want %t", ref, queue, found, err, want)
	}
}

// gate returns a function that waits until open is called, or the test ends.
func (r *rig) gate() (wait, open func()) {
	ctx, open := context.WithCancel(r.Context())
	return func() { <-ctx.Done() }, open
}
