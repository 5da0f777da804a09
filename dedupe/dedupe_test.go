package dedupe_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/dedupe/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestDuplicateIsRefusedForFiveSeconds(t *testing.T) {
	inShop(t, func(r *rig) {
		r.gives(1)(r.Order(ann, tea))
		r.gives(2)(r.Order(ann, []string{"rice"}))
		time.Sleep(5*time.Second - 1)
		r.fails(dedupe.ErrDuplicate)(r.Order(ann, tea))
		r.fails(weft.Conflict)(r.Order(ann, tea))
		time.Sleep(time.Nanosecond)
		r.gives(3)(r.Order(ann, tea))
	})
}

func TestOtherCallersAndMethodsAreNotDuplicates(t *testing.T) {
	inShop(t, func(r *rig) {
		callers := []context.Context{ann, bob, as("other", "ann"), weft.AsSystem(ann), as("acme", "system"), from("192.0.2.1"), from("192.0.2.2")}
		for i, ctx := range callers {
			r.gives(2*i + 1)(r.Order(ctx, tea))
			r.gives(2*i + 2)(r.Return(ctx, tea))
			r.fails(dedupe.ErrDuplicate)(r.Order(ctx, tea))
		}
		r.fails(dedupe.ErrDuplicate)(r.Order(from("::ffff:192.0.2.1"), tea))
		if _, err := r.Order(r.Context(), tea); err == nil || !strings.Contains(err.Error(), "neither a user nor an address") {
			r.Errorf("without a caller: %v", err)
		}
	})
}

func TestKeyHoldsForEveryCallerOfATenant(t *testing.T) {
	inShop(t, func(r *rig) {
		r.gives(1)(r.Ship(ann, 7, "today"))
		time.Sleep(59 * time.Second)
		r.fails(dedupe.ErrDuplicate)(r.Ship(bob, 7, "tomorrow"))
		r.gives(2)(r.Ship(ann, 8, "today"))
		r.gives(3)(r.Ship(as("other", "ann"), 7, "today"))
		r.gives(4)(r.Ship(r.Context(), 7, "today"))
	})
}

func TestFailureOrPanicCanBeRetriedAtOnce(t *testing.T) {
	inShop(t, func(r *rig) {
		r.work = func(*fixture.Receipt) error { return weft.NotFound }
		r.fails(weft.NotFound)(r.Order(ann, tea))
		r.work = func(*fixture.Receipt) error { panic("broken") }
		func() {
			defer func() { _ = recover() }()
			_, _ = r.Order(ann, tea)
		}()
		r.work = nil
		r.gives(3)(r.Order(ann, tea))
	})
}

func TestCallerWhoHasLeftIsNotAnOutage(t *testing.T) {
	inShop(t, func(r *rig) {
		ctx, cancel := context.WithCancel(ann)
		cancel()
		if _, err := r.Order(ctx, tea); weft.CodeOf(err) != weft.Canceled {
			r.Errorf("got %v", err)
		}
		r.gives(1)(r.Order(ann, tea))
	})
}

func TestSlowAttemptBlocksItsDuplicateAndThenTheWindowBegins(t *testing.T) {
	inShop(t, func(r *rig) {
		r.work = func(*fixture.Receipt) error {
			r.work = nil
			for range 60 {
				time.Sleep(time.Second)
				r.fails(dedupe.ErrInProgress)(r.Order(ann, tea))
			}
			return nil
		}
		r.gives(1)(r.Order(ann, tea))
		time.Sleep(4 * time.Second)
		r.fails(dedupe.ErrDuplicate)(r.Order(ann, tea))
		time.Sleep(time.Second)
		r.gives(2)(r.Order(ann, tea))
	})
}

func TestReplayGivesACopyOfTheFirstResult(t *testing.T) {
	inShop(t, func(r *rig) {
		first, err := r.Quote(ann, tea)
		r.gives(1)(first, err)
		first.Items[0] = "changed"
		again, err := r.Quote(ann, tea)
		if r.gives(1)(again, err); again.Items[0] != "茶" {
			r.Errorf("got %+v", again)
		}
		time.Sleep(5 * time.Second)
		r.gives(2)(r.Quote(ann, tea))
	})
}

func TestReplayByKeyIsForOneCallerAndOneRequest(t *testing.T) {
	inShop(t, func(r *rig) {
		r.gives(1)(r.Pay(ann, "t1", 250))
		time.Sleep(24*time.Hour - 1)
		r.gives(1)(r.Pay(ann, "t1", 250))
		r.fails(dedupe.ErrKeyReused)(r.Pay(ann, "t1", 999))
		r.gives(2)(r.Pay(bob, "t1", 250))
		time.Sleep(time.Nanosecond)
		r.gives(3)(r.Pay(ann, "t1", 999))
	})
}

func TestDuplicateOfAResultThatCannotBeReplayedIsRefused(t *testing.T) {
	inShop(t, func(r *rig) {
		r.work = func(receipt *fixture.Receipt) error {
			receipt.Items[0] = strings.Repeat("x", dedupe.MaxResultBytes)
			return nil
		}
		r.gives(1)(r.Quote(ann, tea))
		r.fails(dedupe.ErrDuplicate)(r.Quote(ann, tea))

		g := newGuard(r, r.app)
		_, err := replay(r, g, "k", 1)
		is(r, err, nil)
		_, err = replay(r, g, "k", "another type")
		is(r, err, dedupe.ErrDuplicate)
	})
}

func replay[R any](t testing.TB, g *dedupe.Guard, key string, result R) (R, error) {
	t.Helper()
	replayer, err := dedupe.NewReplayer[R](g)
	is(t, err, nil)
	return replayer.Do(ann, dedupe.Submission{Key: key}, func(context.Context) (R, error) { return result, nil })
}

func TestBadSetUpNamesItsFault(t *testing.T) {
	app := wefttest.New(t)
	bare, err := weft.New("test")
	is(t, err, nil)
	_, noStore := fixture.New(bare, nil)
	_, badConfig := dedupe.New(app, dedupe.Config{Within: -time.Second})
	_, badType := dedupe.NewReplayer[func()](newGuard(t, app))
	got := errors.Join(noStore, badConfig, badType)
	for _, want := range []string{"memstore.Use()", "no name", "within is -1s", "func() cannot be stored"} {
		if got == nil || !strings.Contains(got.Error(), want) {
			t.Errorf("got %v, want %q", got, want)
		}
	}
}
