package limit_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/limit/internal/fixture"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

func TestRefusalSaysExactlyWhenToRetry(t *testing.T) {
	atDesk(t, func(t *testing.T, d *fixture.Desk) {
		ctx := t.Context()
		if err := d.Export(ctx); err != nil {
			t.Fatal(err)
		}
		time.Sleep(20 * time.Second)
		got := admits(ctx, t, 1, d.Export)
		if want := (limit.ExceededError{Rule: got.Rule, Count: 2, Per: time.Minute, RetryAfter: 40 * time.Second}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if err := d.Export(ctx); !errors.Is(err, limit.ErrExceeded) || weft.CodeOf(err) != weft.RateLimited {
			t.Errorf("%v has the code %s", err, weft.CodeOf(err))
		}
		time.Sleep(got.RetryAfter - 1)
		admits(ctx, t, 0, d.Export)
		time.Sleep(time.Nanosecond)
		admits(ctx, t, 1, d.Export)
	})
}

func TestGlobalCountIsOneForEveryCaller(t *testing.T) {
	atDesk(t, func(t *testing.T, d *fixture.Desk) {
		admits(as("acme", "ann"), t, 2, d.Export)
		admits(as("other", "bob"), t, 0, d.Export)
		admits(weft.AsSystem(t.Context()), t, 0, d.Export)
		admits(t.Context(), t, 2, d.Import)
	})
}

func TestAddressesCountByNetwork(t *testing.T) {
	atDesk(t, func(t *testing.T, d *fixture.Desk) {
		admits(from("192.0.2.1"), t, 2, d.Login)
		admits(from("::ffff:192.0.2.1"), t, 0, d.Login)
		admits(weft.WithCaller(from("192.0.2.1"), weft.Caller{Tenant: "acme", User: "ann"}), t, 0, d.Login)
		admits(from("192.0.2.2"), t, 2, d.Login)
		admits(from("2001:db8:0:1::1"), t, 2, d.Login)
		admits(from("2001:db8:0:1:ffff::2%eth0"), t, 0, d.Login)
		admits(from("2001:db8:0:2::1"), t, 2, d.Login)
	})
}

func TestUsersAndKeysCountWithinTheirTenant(t *testing.T) {
	atDesk(t, func(t *testing.T, d *fixture.Desk) {
		for _, who := range [][2]string{{"a", "bc"}, {"ab", "c"}, {"c", "ab"}, {"", "bc"}, {"", "bc:2a"}} {
			admits(as(who[0], who[1]), t, 2, d.Post)
		}
		for _, phone := range []string{"555-0100", "555-0199", ""} {
			admits(as("acme", "ann"), t, 2, with(d.Text, phone))
			admits(as("acme", "bob"), t, 0, with(d.Text, phone))
			admits(as("other", "ann"), t, 2, with(d.Text, phone))
		}
	})
}

func TestUnknownCallerIsRefused(t *testing.T) {
	atDesk(t, func(t *testing.T, d *fixture.Desk) {
		if err := d.Post(from("192.0.2.1")); weft.CodeOf(err) != weft.Unauthenticated {
			t.Errorf("without a user: %v", err)
		}
		if err := d.Login(as("", "ann")); err == nil || !strings.Contains(err.Error(), "no address") {
			t.Errorf("without an address: %v", err)
		}
		admits(weft.AsSystem(t.Context()), t, 2, d.Post)
		admits(weft.AsSystem(t.Context()), t, 2, d.Login)
	})
}

func TestOnlyANameSharesACount(t *testing.T) {
	app, ctx := wefttest.New(t), t.Context()
	d, again, east := newDesk(t, app), newDesk(t, app), newDesk(t, app, weft.WithInstance("east"))
	admits(ctx, t, 2, with(d.Text, "555-0100"))
	admits(ctx, t, 0, with(east.Ring, "555-0100"))
	admits(ctx, t, 0, allow(newLimiter(t, app, limit.Rule{Name: "messages", Count: 2, Per: time.Minute}), "555-0100"))
	admits(ctx, t, 2, d.Export)
	admits(ctx, t, 0, again.Export)
	admits(ctx, t, 2, east.Export)
}

func TestEveryRuleHoldsAndARefusedClientSparesTheWiderOnes(t *testing.T) {
	atDesk(t, func(t *testing.T, d *fixture.Desk) {
		refusedBy := func(per time.Duration, user string, after int) {
			t.Helper()
			if got := admits(as("", user), t, after, d.Search); got.Per != per {
				t.Errorf("%s was refused by the rule per %v, want %v", user, got.Per, per)
			}
		}
		refusedBy(time.Second, "ann", 2)
		for range 10 {
			refusedBy(time.Second, "ann", 0)
		}
		time.Sleep(time.Second)
		refusedBy(time.Minute, "ann", 1)
		refusedBy(time.Second, "bob", 2)
		refusedBy(time.Hour, "eve", 0)
	})
}

func TestNoSpanHoldsMoreThanCount(t *testing.T) {
	for seed := range uint64(100) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			count, per := 1+random.IntN(40), time.Millisecond+time.Duration(random.Int64N(1<<random.IntN(45)))
			call := allow(newLimiter(t, wefttest.New(t), limit.Rule{Name: "r", Count: count, Per: per}), "")
			var admitted []time.Time
			for range 400 {
				time.Sleep(time.Duration(random.Int64N(int64(per))) >> random.IntN(30) >> 1)
				age := time.Duration(1<<63 - 1) // of the call that must have stopped counting
				if len(admitted) >= count {
					age = time.Since(admitted[len(admitted)-count])
				}
				err := call(t.Context())
				if err == nil && age < per || err != nil && age >= per+per/16 {
					t.Fatalf("seed %d, %d per %v: got %v, with the oldest call %v old", seed, count, per, err, age)
				}
				if err == nil {
					admitted = append(admitted, time.Now())
				}
			}
			time.Sleep(per - time.Since(admitted[len(admitted)-1]))
			admits(t.Context(), t, count, call)
		})
	}
}

func TestBadRuleNamesItsFault(t *testing.T) {
	app := wefttest.New(t)
	for want, rule := range map[string]limit.Rule{
		"no name":      {Count: 1, Per: time.Second},
		"count is 0":   {Name: "r", Per: time.Second},
		"per is 60ns":  {Name: "r", Count: 1, Per: 60},
		"per is 99999": {Name: "r", Count: 1, Per: 99999 * time.Hour},
		"by is 7":      {Name: "r", Count: 1, Per: time.Second, By: 7},
	} {
		if _, err := limit.New(app, rule); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := weft.New("test", memstore.Use(memstore.LimitKeys(-1))); err == nil {
		t.Error("a negative bound was accepted")
	}
	bare, err := weft.New("test")
	if err == nil {
		_, err = fixture.New(bare)
	}
	if err == nil || !strings.Contains(err.Error(), "memstore.Use()") {
		t.Errorf("without a store: %v", err)
	}
}

// The name is part of each key in a shared store, and of each metric.
func TestDefaultNameGoesByValuesAndNotByTheirSpelling(t *testing.T) {
	app := wefttest.New(t, weft.WithMetrics())
	w := weftgen.NewWeaver(new(testing.T), app, weft.WithInstance("east"))
	m := weftgen.NewSite(w, "Log", weftgen.Wrap[struct{}, struct{}], func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil })
	for _, args := range []string{"count=2 per=1m by=ip", "by=IP per=60s count=2"} {
		if w.Begin("limit", limit.Stage, args) {
			w.End(limit.Aspect[struct{}, struct{}](m, limit.Options[struct{}]{Count: 2, Per: time.Minute, By: limit.IP}))
		}
	}
	var names []string
	for _, r := range app.Readings() {
		if r.Metric == "limit.calls" && r.Case == "refused" {
			names = append(names, r.Of)
		}
	}
	const name = `testing.T.Log instance="east" count=2 per=1m0s by=ip`
	if !slices.Equal(names, []string{name, name + " again"}) {
		t.Errorf("got %q", names)
	}
}
