package retry_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/breaker"
	"github.com/weft/weft/bulkhead"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/retry/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestABreakerOpensForOneKeyAndClosesAfterATrial(t *testing.T) {
	bubble(t, func(r *rig) {
		for _, answer := range []error{nil, nil, errDown, errDown} {
			r.fails(answer)
			r.is(errOf(r.Call(r.ctx, "a")), answer)
		}
		time.Sleep(time.Second)
		if _, err := r.Read(r.ctx, "a"); !errors.Is(err, breaker.ErrOpen) || weft.CodeOf(err) != weft.Unavailable || weft.RetryAfter(err) != 9*time.Second {
			t.Errorf("the other method of that name got %v, and the time %v", err, weft.RetryAfter(err))
		}
		r.reads("breaker.circuits", "open", 1)
		r.is(errOf(r.Call(r.ctx, "b")), errDown)
		r.made(5)
		for _, trial := range []error{errDown, nil} {
			r.is(errOf(r.Call(r.ctx, "a")), breaker.ErrOpen)
			time.Sleep(11 * time.Second)
			r.fails(trial)
			r.is(errOf(r.Call(r.ctx, "a")), trial)
		}
		r.is(errOf(r.Call(r.ctx, "a")), nil)
		r.reads("breaker.circuits", "half_open", 0)
	})
}

func TestWhatABreakerCounts(t *testing.T) {
	for name, c := range map[string]struct {
		call  func(r *rig)
		opens bool
	}{
		"mistakes": {func(r *rig) { r.fails(weft.NotFound); _, _ = r.Call(r.ctx, "a") }, false},
		"callers who hang up": {func(r *rig) {
			ctx, cancel := context.WithCancel(r.ctx)
			r.does(func(context.Context) error { cancel(); return errDown })
			_, _ = r.Call(ctx, "a")
		}, false},
		"timeouts through a cache": {func(r *rig) { r.does(hang); _, _ = r.Read(r.ctx, "a") }, true},
		"panics": {func(r *rig) {
			r.does(func(context.Context) error { panic("boom") })
			weft.Protect(func() error { return errOf(r.Call(r.ctx, "a")) }, func(error) {})
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			bubble(t, func(r *rig) {
				for range 4 {
					c.call(r)
				}
				r.fails(nil)
				if _, err := r.Call(r.ctx, "a"); errors.Is(err, breaker.ErrOpen) != c.opens {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}

func TestAStaleValueIsServedThroughTimeoutsAndAnOpenBreaker(t *testing.T) {
	bubble(t, func(r *rig) {
		r.is(errOf(r.Read(r.ctx, "a")), nil)
		time.Sleep(2 * time.Minute)
		r.does(hang)
		for range 6 {
			if got, err := r.Read(r.ctx, "a"); got != "ok" || err != nil {
				t.Fatalf("got %q and %v", got, err)
			}
		}
		r.made(5)
		time.Sleep(time.Hour)
		r.is(errOf(r.Read(r.ctx, "a")), weft.Timeout)
	})
}

func TestABulkheadQueuesThenRefusesAndNeverWaitsForItself(t *testing.T) {
	bubble(t, func(r *rig) {
		var calls sync.WaitGroup
		outcomes := make([]string, 6)
		for i, host := range []string{"a", "a", "a", "a", "a", "b"} {
			calls.Go(func() {
				_, err := r.Bounded(r.ctx, host, func(ctx context.Context) (string, error) {
					time.Sleep(700 * time.Millisecond)
					return r.Bounded(ctx, host, func(context.Context) (string, error) { return "", nil })
				})
				outcomes[i] = fmt.Sprint(time.Since(r.began).Round(100*time.Millisecond), " ", errors.Is(err, bulkhead.ErrFull))
			})
			time.Sleep(time.Millisecond)
		}
		calls.Wait()
		if want := []string{"700ms false", "700ms false", "1.4s false", "1.4s false", "1s true", "700ms false"}; !slices.Equal(outcomes, want) {
			t.Errorf("got %q, want %q", outcomes, want)
		}
		r.reads("bulkhead.calls", "waited", 2)
		r.reads("bulkhead.inside", "running", 0)
	})
}

func TestAFallbackFollowsTheRetriesAndIsNeitherKeptNorReplayed(t *testing.T) {
	bubble(t, func(r *rig) {
		r.does(hang)
		if state, _, err := r.Charge(r.ctx, 7, "x"); state != "pending 7 [x] timeout" || err != nil {
			t.Fatalf("got %q and %v", state, err)
		}
		if got := strings.Join(r.events, " "); got != "timeout retry timeout retry timeout fallback" {
			t.Errorf("the events are %s", got)
		}
		if record := wefttest.Audited(t, r.app)[0]; record.Status != audit.StatusFailure || !strings.Contains(record.Error, "a fallback has answered") {
			t.Errorf("the record is %+v", record)
		}
		r.fails(errDown)
		for range 2 { // the second finds the breaker open
			if page, err := r.Page(r.ctx, 8); !strings.HasPrefix(page, "pending") || err != nil {
				t.Fatalf("got %q and %v", page, err)
			}
		}
		r.made(6)
		time.Sleep(31 * time.Second)
		r.fails(nil)
		state, _, err := r.Charge(r.ctx, 7, "x")
		if page, pageErr := r.Page(r.ctx, 8); state != "ok" || page != "ok" || errors.Join(err, pageErr) != nil {
			t.Errorf("got %q and %q, with %v and %v", state, page, err, pageErr)
		}
		r.reads("fallback.runs", "succeeded", 3)
	})
}

func TestAFallbackIsOnlyForFaults(t *testing.T) {
	bubble(t, func(r *rig) {
		charge := func(id int) error { _, _, err := r.Charge(r.ctx, id); return err }
		r.fails(weft.Forbidden)
		r.is(charge(1), weft.Forbidden)
		r.fails(errDown)
		r.is(charge(0), errDown)
		if err := charge(-1); err == nil || err.Error() != "the fallback failed" {
			t.Errorf("got %v", err)
		}
		pinger, err := fixture.WeavePinger(r.app, failingPinger{})
		r.is(errors.Join(err, pinger.Ping(r.ctx)), nil)
	})
}

type failingPinger struct{}

func (failingPinger) Ping(context.Context) error { return errDown }

func TestAGuardAroundAFallbackLetsTheRequestBeMadeAgainUnlessItHasWritten(t *testing.T) {
	bubble(t, func(r *rig) {
		guard, err := dedupe.New(r.app, dedupe.Config{Name: "requests", Within: time.Hour})
		r.is(err, nil)
		r.fails(errDown)
		for _, c := range []struct {
			writes bool
			want   error
		}{{false, nil}, {true, nil}, {true, dedupe.ErrDuplicate}} {
			r.is(guard.Do(r.ctx, dedupe.Submission{Key: "key"}, func(ctx context.Context) error {
				if c.writes {
					weft.NoteWrite(ctx, nil)
				}
				_, _, err := r.Charge(ctx, 7)
				return err
			}), c.want)
		}
	})
}
