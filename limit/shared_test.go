package limit_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/wefttest"
)

// A scripted store gives whatever answer the test has set.
type scripted struct {
	answer limit.Decision
	err    error
	asked  int
}

func (s *scripted) Take(context.Context, string, int, time.Duration) (limit.Decision, error) {
	s.asked++
	return s.answer, s.err
}

func (s *scripted) run(t *testing.T, test func(*testing.T, method)) {
	synctest.Test(t, func(t *testing.T) {
		app := wefttest.NewOn(t, limit.UseStore(s, limit.Bounds{}))
		test(t, allow(newLimiter(t, app, limit.Rule{Name: "r", Count: 5, Per: time.Minute}), "k"))
	})
}

func TestBadStoresAreRefused(t *testing.T) {
	for want, option := range map[string]weft.Option{
		"limit: the store is nil":            limit.UseStore(nil, limit.Bounds{}),
		"limit: the app has a store already": weft.Options(limit.UseMemory(limit.Bounds{}), limit.UseStore(&scripted{}, limit.Bounds{})),
	} {
		if _, err := weft.New("test", option); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFailureGoesToALoggerThatFollowsTheStore(t *testing.T) {
	var log strings.Builder
	app := wefttest.NewOn(t, limit.UseStore(&scripted{err: errors.New("down")}, limit.Bounds{}), weft.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	err := allow(newLimiter(t, app, limit.Rule{Name: "r", Count: 5, Per: time.Minute}), "k")(t.Context())
	if err != nil || !strings.Contains(log.String(), "store has failed") {
		t.Errorf("got %v, and the log %q", err, &log)
	}
}

func TestRefusalIsRememberedUntilItsRetryTime(t *testing.T) {
	store := &scripted{answer: limit.Decision{Reset: 10 * time.Second}}
	store.run(t, func(t *testing.T, call method) {
		for left := 10 * time.Second; left > 0; left -= time.Second {
			if got := admits(t.Context(), t, 0, call); got.RetryAfter != left || store.asked != 1 {
				t.Fatalf("retry in %v, want %v; the store was asked %d times", got.RetryAfter, left, store.asked)
			}
			time.Sleep(time.Second)
		}
		store.answer.Allowed = true
		if err := call(t.Context()); err != nil {
			t.Error(err)
		}
	})
}

func TestNodeGoesOnFromItsOwnCountWhileTheStoreIsDown(t *testing.T) {
	store := &scripted{answer: limit.Decision{Allowed: true}}
	store.run(t, func(t *testing.T, call method) {
		if err := errors.Join(call(t.Context()), call(t.Context())); err != nil {
			t.Fatal(err)
		}
		store.err = errors.New("down")
		admits(t.Context(), t, 3, call)
		if store.asked != 3 {
			t.Errorf("the store was asked %d times, want it passed by after its failure", store.asked)
		}
		time.Sleep(time.Minute)
		store.answer, store.err = limit.Decision{Reset: time.Second}, nil
		admits(t.Context(), t, 0, call)
	})
}

func (s *scripted) Charge(ctx context.Context, key string, c limit.Charge, per time.Duration) (limit.Decision, error) {
	return s.Take(ctx, key, c.Count, per)
}

func TestARefusedCostDoesNotBlockASmallerOneWhileTheStoreIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &scripted{answer: limit.Decision{Reset: time.Second}}
		l := newLimiter(t, wefttest.NewOn(t, limit.UseStore(store, limit.Bounds{})), limit.Rule{Name: "r", Count: 5, Per: time.Hour})
		takes := func(cost int, want error) {
			t.Helper()
			if _, err := l.Take(t.Context(), "", limit.Charge{Cost: cost, Count: 5}); !errors.Is(err, want) {
				t.Fatalf("a cost of %d got %v, want %v", cost, err, want)
			}
		}
		takes(1, limit.ErrExceeded)
		time.Sleep(time.Second)
		store.err = errors.New("down")
		takes(1, nil)
		takes(5, limit.ErrExceeded)
		takes(1, nil)
	})
}
