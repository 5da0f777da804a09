package retry_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/retry"
	"github.com/weft/weft/retry/internal/fixture"
	"github.com/weft/weft/txn"
	"github.com/weft/weft/wefttest"
)

var errDown = errors.New("connection refused")

// A rig is a Client whose service answers as the test says.
type rig struct {
	*testing.T
	*fixture.Client
	app   *weft.App
	ctx   context.Context
	began time.Time

	mu     sync.Mutex
	answer func(context.Context) error
	calls  []time.Duration
	events []string
}

// bubble runs a test under a clock that moves only while all wait.
func bubble(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, began: time.Now(), ctx: weft.WithCaller(t.Context(), weft.Caller{User: "ann"})}
		r.app = wefttest.New(t, weft.WithMetrics(), weft.WithLogger(slog.New(slog.DiscardHandler)))
		r.app.Listen(func(_ context.Context, e weft.Event) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.events = append(r.events, e.Name)
		})
		var err error
		r.Client, err = fixture.Weave(r.app, func(ctx context.Context) (string, error) {
			r.mu.Lock()
			answer := r.answer
			r.calls = append(r.calls, time.Since(r.began))
			r.mu.Unlock()
			if err := answer(ctx); err != nil {
				return "", err
			}
			return "ok", nil
		})
		r.is(err, nil)
		r.fails(nil)
		test(r)
	})
}

func (r *rig) does(answer func(context.Context) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *rig) fails(err error) { r.does(func(context.Context) error { return err }) }

func hang(ctx context.Context) error {
	<-ctx.Done()
	return errors.New("i/o timeout")
}

func (r *rig) is(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got %v, want %v", err, want)
	}
}

// made checks the calls that have reached the service since it was last asked.
func (r *rig) made(want int) {
	r.Helper()
	if got := len(r.calls); got != want {
		r.Fatalf("the service got %d calls, want %d", got, want)
	}
	r.calls = nil
}

func (r *rig) reads(metric, kind string, want int64) {
	r.Helper()
	var got int64
	for _, reading := range r.app.Readings() {
		if reading.Metric == metric && reading.Case == kind {
			got += reading.Value
		}
	}
	if got != want {
		r.Errorf("%s %s is %d, want %d", metric, kind, got, want)
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestAttemptsBackOffAndTheLastErrorIsReturnedAsItIs(t *testing.T) {
	bubble(t, func(r *rig) {
		var numbers []int
		r.does(func(ctx context.Context) error { numbers = append(numbers, retry.Attempt(ctx)); return errDown })
		if _, err := r.Retried(r.ctx); err != errDown || !slices.Equal(numbers, []int{1, 2, 3}) { //nolint:errorlint // identity is the point
			t.Fatalf("got %v after the attempts %v", err, numbers)
		}
		const ms = time.Millisecond
		if first, second := r.calls[1], r.calls[2]-r.calls[1]; first < 100*ms || first > 125*ms || second < 200*ms || second > 250*ms {
			t.Errorf("the pauses are %v and %v", first, second)
		}
		r.reads("retry.attempts", "retried", 2)
	})
}

func TestWhatIsRetried(t *testing.T) {
	returns := func(err error) func(context.Context) error { return func(context.Context) error { return err } }
	inTransaction := func(end func(*txn.Outcome) error) func(context.Context) error {
		return func(ctx context.Context) error {
			ctx, outcome := weft.WithTransaction(ctx, "tx")
			weft.NoteWrite(ctx, outcome)
			return errors.Join(end(outcome), errDown)
		}
	}
	for name, c := range map[string]struct {
		answer func(context.Context) error
		calls  int
	}{
		"a success":         {returns(nil), 1},
		"a fault":           {returns(weft.Unavailable), 3},
		"a timeout":         {returns(context.DeadlineExceeded), 3},
		"a deadlock":        {returns(fmt.Errorf("x: %w", datasource.ErrConflict)), 3},
		"a mistake":         {returns(weft.Invalid), 1},
		"a refusal":         {returns(fixture.ErrBusy), 1},
		"a busy lock":       {returns(lock.ErrBusy), 1},
		"no row":            {returns(fmt.Errorf("user: %w", sql.ErrNoRows)), 1},
		"no row in GORM":    {returns(errors.New("record not found")), 1},
		"a task's panic":    {returns(&weft.PanicError{}), 1},
		"a long wait":       {returns(&weft.Error{Code: weft.Unavailable, RetryAfter: time.Minute}), 1},
		"a write":           {func(ctx context.Context) error { weft.NoteWrite(ctx, nil); return errDown }, 1},
		"a write in doubt":  {func(ctx context.Context) error { txn.NoteWriteInDoubt(ctx); return errDown }, 1},
		"a rollback":        {inTransaction(func(o *txn.Outcome) error { return o.Settle(false) }), 3},
		"a commit":          {inTransaction(func(o *txn.Outcome) error { return o.Settle(true) }), 1},
		"a commit in doubt": {inTransaction((*txn.Outcome).SettleInDoubt), 1},
		"one left open":     {inTransaction(func(*txn.Outcome) error { return nil }), 1},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(r *rig) {
				r.does(c.answer)
				_, _ = r.Retried(r.ctx)
				r.made(c.calls)
			})
		})
	}
}

func TestARetryHonoursItsCallerAndTheService(t *testing.T) {
	bubble(t, func(r *rig) {
		r.fails(&weft.Error{Code: weft.Unavailable, RetryAfter: 2 * time.Second})
		ctx, cancel := context.WithTimeout(r.ctx, 3*time.Second)
		defer cancel()
		r.is(errOf(r.Retried(ctx)), weft.Unavailable)
		if took := time.Since(r.began); took != 2*time.Second {
			t.Errorf("it took %v", took)
		}
		r.made(2)
		inTx, _ := weft.WithTransaction(r.ctx, "tx")
		r.is(errOf(r.Retried(inTx)), weft.Unavailable)
		r.made(1)
		r.fails(fixture.ErrBusy)
		for id, calls := range []int{1, 2} {
			r.is(errOf(r.Picky(r.ctx, id)), fixture.ErrBusy)
			r.made(calls)
		}
	})
}

func TestNestedRetriesDoNotMultiply(t *testing.T) {
	bubble(t, func(r *rig) {
		r.fails(errDown)
		r.is(errOf(r.Around(r.ctx, func(ctx context.Context) (string, error) { return r.Around(ctx, r.Retried) })), errDown)
		r.made(3)
	})
}

func TestATimeoutGivesItsCodeOnlyToAFailureThatItMayHaveCaused(t *testing.T) {
	bubble(t, func(r *rig) {
		r.does(hang)
		if _, err := r.Timed(r.ctx); weft.CodeOf(err) != weft.Timeout || !errors.Is(err, context.DeadlineExceeded) || time.Since(r.began) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(r.began))
		}
		for _, late := range []error{nil, weft.NotFound} {
			r.does(func(context.Context) error { time.Sleep(time.Minute); return late })
			if _, err := r.Timed(r.ctx); weft.CodeOf(err) != weft.CodeOf(late) {
				t.Errorf("got %v, want %v", err, late)
			}
		}
		r.reads("timeout.expired", "", 1)
	})
}

func TestBadSettingsAreRefused(t *testing.T) {
	for text, config := range map[string]retry.Config{
		"no name": {}, "attempts is -1": {Name: "a", Attempts: -1}, "smaller maxbackoff": {Name: "a", Backoff: time.Minute, MaxBackoff: time.Second},
	} {
		if _, err := retry.New(wefttest.New(t), config); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}
