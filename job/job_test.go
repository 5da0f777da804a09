package job_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/big"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/internal/fixture"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/wefttest"
)

var errBody = errors.New("the body failed")

// A rig is an App whose jobs run only when the test says so.
type rig struct {
	*testing.T
	*fixture.Orders
	app      *weft.App
	client   *job.Client
	ctx      context.Context
	body     func(context.Context) error
	runs     []string
	failures []job.Failure
	log      strings.Builder
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, ctx: as(t, "acme", "ann"), body: func(context.Context) error { return nil }}
	r.app = wefttest.New(t, weft.WithLogger(slog.New(slog.NewTextHandler(&r.log, nil))),
		job.WithFailureHandler(func(_ context.Context, f job.Failure) { r.failures = append(r.failures, f) }))
	var weaveErr, err error
	r.Orders, weaveErr = fixture.Weave(r.app, func(ctx context.Context, args ...any) error {
		if args != nil {
			r.runs = append(r.runs, strings.TrimSpace(fmt.Sprintln(args...)))
		}
		return r.body(ctx)
	})
	r.client, err = job.Of(r.app)
	r.is(errors.Join(weaveErr, err), nil)
	return r
}

func as(t *testing.T, tenant, user string) context.Context {
	return weft.WithCaller(t.Context(), weft.Caller{Tenant: tenant, User: user, RequestID: "r1", Request: &weft.Request{Query: "token=s3cret"}})
}

func (r *rig) is(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got %v, want %v", err, want)
	}
}

func (r *rig) says(err error, text string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		r.Errorf("got %v, want an error with %q", err, text)
	}
}

func (r *rig) run() error       { return wefttest.RunJobs(r, r.app) }
func (r *rig) jobs() []job.Info { return wefttest.Jobs(r, r.app) }

// ran runs all jobs, and checks the arguments of all runs so far.
func (r *rig) ran(want ...string) {
	r.Helper()
	if r.is(r.run(), nil); !slices.Equal(r.runs, want) {
		r.Errorf("the runs are %q, want %q", r.runs, want)
	}
}

func TestAJobRunsLaterAsItsCaller(t *testing.T) {
	r := newRig(t)
	ctx := weft.WithPartition(r.ctx, "language", "zh")
	r.body = func(run context.Context) error {
		if c := weft.CallerFrom(run); c.User != "ann" || c.RequestID != "r1" || c.Request != nil || weft.Partition(run) != weft.Partition(ctx) {
			t.Errorf("it ran for %+v in %q", c, weft.Partition(run))
		}
		if got := job.RunFrom(run); got.Name != "plain" || got.Attempt != 1 || got.ID != r.jobs()[0].ID {
			t.Errorf("the run is %+v", got)
		}
		return nil
	}
	r.is(r.Plain(ctx, math.MaxInt64, `<茶> \ufffd`+"\ufffd\x00"), nil)
	if len(r.runs) > 0 || len(r.jobs()) != 1 {
		t.Fatalf("there are the runs %q and the jobs %+v", r.runs, r.jobs())
	}
	r.ran(`9223372036854775807 <茶> \ufffd` + "\ufffd\x00")
	if left := r.jobs(); left != nil {
		t.Errorf("%+v are left", left)
	}
}

func TestGuardsActAtTheEnqueueAndTheRestAtEachRun(t *testing.T) {
	r := newRig(t)
	r.is(r.Send(t.Context(), fixture.Letter{To: "a"}), weft.Unauthenticated)
	r.is(r.Send(r.ctx, fixture.Letter{}), weft.Invalid)
	r.is(r.Send(r.ctx, fixture.Letter{To: "a"}), nil)
	r.is(r.Send(r.ctx, fixture.Letter{To: "a"}), dedupe.ErrDuplicate)
	r.is(r.Send(r.ctx, fixture.Letter{To: "b"}), weft.RateLimited)
	if records := wefttest.Audited(t, r.app); len(records) != 4 || slices.ContainsFunc(records, func(r audit.Record) bool { return r.Status == audit.StatusSuccess }) {
		t.Errorf("before the run, the records are %+v", records)
	}
	locker, err := lock.Of(r.app)
	r.is(err, nil)
	r.is(locker.Do(t.Context(), lock.Config{Name: "post"}, func(context.Context) error {
		r.says(r.run(), "job send")
		return nil
	}), nil)
	r.ran("{a  []}") // though the limit is used up
	records := wefttest.Audited(t, r.app)
	if successes := slices.DeleteFunc(records, func(r audit.Record) bool { return r.Status != audit.StatusSuccess }); len(successes) != 1 {
		t.Errorf("the successes are %+v", successes)
	}
}

func TestAFailureIsRetriedWithBackOffAndThenReportedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.body = func(context.Context) error { return errBody }
		r.is(r.Plain(r.ctx, 1, "a"), nil)
		for _, least := range []time.Duration{10 * time.Second, 15 * time.Second} {
			r.says(r.run(), "the body failed")
			if wait := time.Until(r.jobs()[0].Time); wait < least || wait > least+least/4 || r.failures != nil {
				t.Errorf("it waits %v, want %v; the failures are %v", wait, least, r.failures)
			}
		}
		r.says(r.run(), "the body failed")
		r.is(r.run(), nil)
		if f := r.failures; len(f) != 1 || f[0].Attempt != 3 || f[0].Args != `{"id":1,"note":"a"}` || !errors.Is(f[0].Err, errBody) || r.jobs()[0].State != job.Failed {
			t.Errorf("the failures are %+v, and the jobs %+v", f, r.jobs())
		}
	})
}

func TestWhatIsRetried(t *testing.T) {
	returns := func(err error) func(context.Context) error { return func(context.Context) error { return err } }
	for name, c := range map[string]struct {
		body func(context.Context) error
		wait time.Duration // the least, or 0 if it is not retried
	}{
		"invalid":   {returns(weft.BadField("a", "no")), 0},
		"not found": {returns(fmt.Errorf("order: %w", weft.NotFound)), 0},
		"conflict":  {returns(weft.Conflict), time.Second},
		"throttled": {returns(&weft.Error{Code: weft.RateLimited, RetryAfter: time.Hour}), time.Hour},
		"panic":     {func(context.Context) error { panic("boom") }, time.Second},
		"exit":      {func(context.Context) error { runtime.Goexit(); return nil }, time.Second},
		"timeout":   {func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t)
				r.body = c.body
				r.is(r.Plain(r.ctx, 1, ""), nil)
				r.says(r.run(), "job plain")
				if got := r.jobs()[0]; (got.State == job.Failed) != (c.wait == 0) || time.Until(got.Time) < c.wait || got.Attempts != 1 {
					t.Errorf("the job is %+v", got)
				}
			})
		})
	}
}

func TestSecretsReachTheBodyAndNothingElse(t *testing.T) {
	r := newRig(t)
	r.body = func(context.Context) error { return weft.Errorf(weft.Invalid, "hunter22 is wrong") }
	r.is(r.Send(r.ctx, fixture.Letter{To: "a", Password: "hunter22"}), nil)
	shown := fmt.Sprint(r.run(), r.jobs(), r.failures[0].Args, r.log.String())
	if strings.Contains(shown, "hunter22") || !strings.Contains(shown, "*** is wrong") || !strings.Contains(r.runs[0], "hunter22") {
		t.Errorf("it ran with %q, and shows %s", r.runs, shown)
	}
}

func TestWhatCannotBeStoredIsRefusedAtTheEnqueue(t *testing.T) {
	r := newRig(t)
	r.is(r.Plain(r.ctx, 1, strings.Repeat("a", job.MaxPayload)), weft.TooLarge)
	r.says(r.Plain(r.ctx, 1, "\xb2\xe8"), "the argument note cannot be stored: it has a string that is not UTF-8")
	r.is(r.Expire(r.ctx, " ", 0), job.ErrEmptyKey)
	r.says(r.Expire(r.ctx, "a", 101*365*24*time.Hour), "give at most 100 years")
	gone, cancel := context.WithCancel(r.ctx)
	cancel()
	r.is(r.Plain(gone, 1, ""), context.Canceled)
	r.ran()
}

func TestAKeyHasOneWaitingJobInEachTenant(t *testing.T) {
	r := newRig(t)
	for _, ctx := range []context.Context{r.ctx, as(t, "acme", "bob"), as(t, "other", "ann")} {
		r.is(r.Expire(ctx, "a", time.Hour), nil)
	}
	r.body = func(ctx context.Context) error { return r.Expire(ctx, "a", time.Hour) } // it has begun, so this is no duplicate
	r.ran("a", "a")
	if got := r.jobs(); len(got) != 2 || got[0].State != job.Delayed {
		t.Errorf("the jobs are %+v", got)
	}
}

func TestCancelling(t *testing.T) {
	r := newRig(t)
	long := strings.Repeat("长:", 200)
	for _, id := range []string{"a:1", long, "c", "d"} {
		r.is(r.Expire(r.ctx, id, time.Hour), nil)
	}
	type ID string
	r.is(r.client.Cancel(r.ctx, "expire", ID(long)), nil)
	r.is(r.Pay(r.ctx, "a:1"), nil)
	r.is(r.Pay(as(t, "other", "ann"), "c"), nil)
	r.body = func(context.Context) error { return errBody }
	r.is(r.Pay(r.ctx, "d"), errBody)
	r.body = func(context.Context) error { return nil }
	r.ran("c", "d")

	r.says(r.client.Cancel(r.ctx, "expire", 7), `the key is "order:{string}"`)
	r.says(r.client.Cancel(r.ctx, "plain", 7), "has no key")
	r.says(r.client.Cancel(r.ctx, "expired", "a"), `no job is named "expired"`)
	r.is(fixture.WeaveStray(r.app), nil)
	r.says(r.app.Start(t.Context()), `the job's key is "order:{string}", and this one is "{string}"`)
}

func TestATransactionOfAnotherDataLayerDecides(t *testing.T) {
	r := newRig(t)
	for id, committed := range []bool{false, true} {
		ctx, outcome := weft.WithTransaction(r.ctx, "tx")
		r.is(r.Plain(ctx, int64(id), "a"), nil)
		r.ran()
		r.is(outcome.Settle(committed), nil)
	}
	r.ran("1 a")
	ctx, outcome := weft.WithTransaction(r.ctx, "tx")
	r.is(errors.Join(r.Plain(ctx, 2, "a"), outcome.SettleInDoubt()), nil)
	if len(r.failures) != 1 || r.failures[0].Args != `{"id":2,"note":"a"}` {
		t.Errorf("the failures are %+v", r.failures)
	}
}

type mailer struct{ sent *[]string }

func (m mailer) Mail(_ context.Context, to string) error {
	*m.sent = append(*m.sent, to)
	return nil
}

func TestAnInterfacesMethodCanBeAJobOfEachInstance(t *testing.T) {
	r := newRig(t)
	var other []string
	m, err := fixture.WeaveMailer(r.app, mailer{&r.runs})
	_, otherErr := fixture.WeaveMailer(r.app, mailer{&other}, weft.WithInstance("eu"))
	r.is(errors.Join(err, otherErr, m.Mail(r.ctx, "ann")), nil)
	r.ran("ann")
	_, err = fixture.WeaveMailer(r.app, mailer{&other})
	r.says(err, `another job is named "mail"`)
}

func TestMistakesInTheSetUp(t *testing.T) {
	r := newRig(t)
	run := func(context.Context, int) error { return nil }
	for text, config := range map[string]job.Config{
		"cannot name a job":   {Name: "two words"},
		"cannot name a queue": {Name: "a", Queue: "Mail"},
		"attempts is -1":      {Name: "a", Attempts: -1},
		"less than backoff":   {Name: "a", Backoff: time.Minute, MaxBackoff: time.Second},
	} {
		_, err := job.Define(r.app, config, run)
		r.says(err, text)
	}
	_, err := job.Define(r.app, job.Config{Name: "a"}, func(context.Context, struct{ id int }) error { return nil })
	r.says(err, "field id: JSON leaves out a field that is not exported")
	bare, _ := weft.New("bare")
	_, err = fixture.WeaveMailer(bare, mailer{})
	r.says(err, "pass riverjob.Use or asynqjob.Use")
	_, err = weft.New("twice", job.WithQueue("a", 1), job.WithQueue("a", 2))
	r.says(err, "its number of workers once")
}

// cents are read from a request as an amount such as 1.5, and are written as they are.
type cents int64

func (c *cents) UnmarshalJSON(text []byte) error {
	amount, err := strconv.ParseFloat(string(text), 64)
	*c = cents(amount * 100)
	return err
}

// A pin hides itself in responses.
type pin string

func (pin) MarshalText() ([]byte, error) { return []byte("***"), nil }

func (p *pin) UnmarshalText(text []byte) error {
	*p = pin(text)
	return nil
}

// arrives checks that a value is refused, or else reaches its job as it was.
func arrives[T any](t *testing.T, value T) {
	t.Run(fmt.Sprintf("%T", value), func(t *testing.T) {
		r := newRig(t)
		var got T
		f, err := job.Define(r.app, job.Config{Name: "a"}, func(_ context.Context, v T) error { got = v; return nil })
		if err != nil || f.Enqueue(r.ctx, value, job.EnqueueOptions{}) != nil {
			return
		}
		if r.is(r.run(), nil); !reflect.DeepEqual(got, value) {
			t.Errorf("it ran with %v, want %v", got, value)
		}
	})
}

func TestAValueThatWouldComeBackChangedIsRefused(t *testing.T) {
	arrives(t, cents(150))
	arrives(t, []struct{ Pin pin }{{"4711"}})
	arrives(t, map[string]big.Int{"a": *big.NewInt(7)}) // whose methods JSON cannot reach in a map
}

func TestOrdinaryTypesThatWriteThemselvesAreStored(t *testing.T) {
	type order struct {
		At      time.Time
		Amounts map[string]*big.Int
		Count   json.Number
		Next    *order
	}
	r := newRig(t)
	f, err := job.Define(r.app, job.Config{Name: "a"}, func(context.Context, order) error { return nil })
	r.is(err, nil)
	r.is(f.Enqueue(r.ctx, order{time.Now(), map[string]*big.Int{"a": big.NewInt(7), "b": nil}, "1e3", &order{}}, job.EnqueueOptions{}), nil)
	r.ran()
}

func TestACallerThatWouldComeBackChangedIsRefused(t *testing.T) {
	r := newRig(t)
	r.says(r.Plain(as(t, "\xb2\xe8", "ann"), 1, ""), "not UTF-8")
	r.says(r.Plain(as(t, "acme", "\xb2\xe8"), 1, ""), "not UTF-8")
	r.body = func(ctx context.Context) error {
		if c := weft.CallerFrom(ctx); c.Tenant != "acme" || c.User != "ann" {
			t.Errorf("it ran as %+q of %+q", c.User, c.Tenant)
		}
		return nil
	}
	r.is(r.Plain(weft.WithCaller(t.Context(), weft.Caller{Tenant: "acme", User: "ann", Name: "\xb2\xe8"}), 2, "a"), nil) // which is only read by people
	r.ran("2 a")
}

func TestRawJSONThatIsNotUTF8IsRefused(t *testing.T) {
	r := newRig(t)
	f, err := job.Define(r.app, job.Config{Name: "a"}, func(context.Context, json.RawMessage) error { return nil })
	r.is(err, nil)
	r.says(f.Enqueue(r.ctx, json.RawMessage("\"\xb2\xe8\""), job.EnqueueOptions{}), "not UTF-8")
	r.is(f.Enqueue(r.ctx, json.RawMessage(`{ "b": 1, "a": "<茶>" }`), job.EnqueueOptions{}), nil)
}

func TestWhatTheAuditTrailOmitsIsNotShown(t *testing.T) {
	r := newRig(t)
	cards, err := fixture.WeaveCards(r.app)
	r.is(err, nil)
	r.is(cards.Charge(r.ctx, "zq-4711"), nil)
	if shown := fmt.Sprint(r.run(), r.jobs(), r.failures[0].Args, r.log.String()); strings.Contains(shown, "zq-4711") {
		t.Errorf("it shows %s", shown)
	}
}

func TestAJobChangesItsPartitionAsItsCallerWould(t *testing.T) {
	r := newRig(t)
	ctx := weft.WithPartition(r.ctx, "language", "zh")
	r.body = func(run context.Context) error {
		for _, language := range []string{"en", "zh", ""} {
			if got, want := weft.Partition(weft.WithPartition(run, "language", language)), weft.Partition(weft.WithPartition(ctx, "language", language)); got != want {
				t.Errorf("for %q it is %q, want %q", language, got, want)
			}
		}
		return nil
	}
	r.is(r.Plain(ctx, 1, "a"), nil)
	r.ran("1 a")
}
