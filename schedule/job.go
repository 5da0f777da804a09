package schedule

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
)

// keptRuns is how many of a job's runs are remembered.
const keptRuns = 20

// A job is a function with its timings. Between ticks it is only a timer.
type job struct {
	scheduler *Scheduler
	name      string
	method    string // its full name, if it is one
	instance  string
	system    bool
	call      func(context.Context) error
	fleet     *fleet // nil if it runs on each node

	// Only one step runs at a time, and these are its own.
	triggers []*trigger
	started  time.Time // zero once the first ticks are planned
	cutOff   bool      // the store's failure has been reported

	busy, paused atomic.Bool

	mu    sync.Mutex
	timer *time.Timer
	next  time.Time
	runs  []Run
}

type jobKey struct{}

// JobFrom returns the name of the job whose run ctx belongs to, or "".
func JobFrom(ctx context.Context) string {
	name, _ := ctx.Value(jobKey{}).(string)
	return name
}

// isSkipped is false for errors that are joined, as by a retry: one may be a failure.
func isSkipped(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		if _, ok := err.(*lock.SkippedError); ok { //nolint:errorlint // see above
			return true
		}
	}
	return false
}

// launch calls the job, which the caller has marked busy and must wait for. It
// has a goroutine of its own, which it may end with [runtime.Goexit].
func (j *job) launch(ctx context.Context, manual bool) <-chan Run {
	began, done := time.Now(), make(chan Run, 1)
	ctx = lock.SkipIfBusy(context.WithValue(ctx, jobKey{}, j.name), j.method)
	if j.system {
		ctx = weft.AsSystem(ctx)
	}
	go weft.Protect(func() error { return j.call(ctx) }, func(err error) {
		r := Run{Began: began, Took: time.Since(began), Outcome: Succeeded, Err: err, Manual: manual}
		switch {
		case isSkipped(err):
			r.Outcome, r.Err = Skipped, nil
		case err != nil:
			r.Outcome = Failed
		}
		j.record(ctx, r)
		j.busy.Store(false)
		done <- r
	})
	return done
}

func (j *job) counter(o Outcome) *weft.Counter {
	return j.scheduler.app.Counter(weft.Series{Metric: "schedule.runs", Of: j.name, Case: string(o)})
}

func (j *job) record(ctx context.Context, r Run) {
	j.counter(r.Outcome).Add(1)
	if r.Outcome == Failed {
		attrs := []slog.Attr{slog.String("job", j.name), slog.Any("error", r.Err)}
		if p, ok := errors.AsType[*weft.PanicError](r.Err); ok {
			attrs = append(attrs, slog.String("stack", string(p.Stack)))
		}
		j.scheduler.app.Logger().LogAttrs(ctx, slog.LevelError, "weft: a scheduled job failed", attrs...)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.runs = slices.Insert(j.runs[:min(len(j.runs), keptRuns-1)], 0, r)
}

func (j *job) status() Status {
	s := Status{
		Name: j.name, Method: j.method, Instance: j.instance,
		Fleet: j.fleet != nil, Paused: j.paused.Load(), Running: j.busy.Load(),
	}
	for _, t := range j.triggers {
		s.Timings = append(s.Timings, t.Timing)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if s.Runs = slices.Clone(j.runs); !j.scheduler.app.Stopping() {
		s.Next = j.next
	}
	return s
}
