package schedule

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
)

// A job is a function with its timings. Between ticks it is only a timer.
type job struct {
	scheduler *Scheduler
	name      string
	method    string // its full name, if it is one
	instance  string
	system    bool
	missed    Missed
	locked    *lock.Locked // of its method, if it is one
	call      func(context.Context) error
	record    recorder
	marks     *marks // nil if it runs on each node

	// Only one step runs at a time, and these are its own.
	triggers       []*trigger
	started        time.Time // zero once the first ticks are planned
	since          time.Time // when it started, by the store's clock, if it makes up for missed ticks
	outageReported bool      // the store's failure has been reported

	busy   atomic.Bool
	paused atomic.Bool // by its mark; see also its record

	mu    sync.Mutex
	timer *time.Timer
	next  time.Time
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
func (j *job) launch(ctx context.Context, r Run) <-chan Run {
	done := make(chan Run, 1)
	r.Began, r.Node = time.Now(), j.scheduler.node
	ctx = lock.SkipIfBusy(context.WithValue(context.WithValue(ctx, jobKey{}, j.name), tickKey{}, r.Tick), j.method)
	if j.system {
		ctx = weft.AsSystem(ctx)
	}
	go weft.Protect(func() error { return j.call(ctx) }, func(err error) {
		r.Took, r.Outcome, r.Err = time.Since(r.Began), Succeeded, err
		switch {
		case isSkipped(err):
			r.Outcome, r.Err = Skipped, nil
		case err != nil:
			r.Outcome = Failed
		}
		j.note(ctx, r)
		j.busy.Store(false)
		done <- r
	})
	return done
}

func (j *job) counter(o Outcome) *weft.Counter {
	return j.scheduler.app.Counter(weft.Series{Metric: "schedule.runs", Of: j.name, Case: string(o)})
}

func (j *job) note(ctx context.Context, r Run) {
	r.Node = j.scheduler.node
	j.counter(r.Outcome).Add(1)
	if r.Outcome == Failed {
		attrs := []slog.Attr{slog.String("job", j.name), slog.Any("error", r.Err)}
		if p, ok := errors.AsType[*weft.PanicError](r.Err); ok {
			attrs = append(attrs, slog.String("stack", string(p.Stack)))
		}
		j.scheduler.app.Logger().LogAttrs(ctx, slog.LevelError, "weft: a scheduled job failed", attrs...)
	}
	j.record.note(r)
}

func (j *job) status() Status {
	s := Status{
		Name: j.name, Method: j.method, Instance: j.instance,
		Fleet: j.marks != nil, Paused: j.paused.Load(), Running: j.busy.Load(),
	}
	for _, t := range j.triggers {
		s.Timings = append(s.Timings, t.Timing)
	}
	j.record.describe(&s)
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.scheduler.app.Stopping() {
		s.Next = j.next
	}
	return s
}
