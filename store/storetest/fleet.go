package storetest

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/bulkhead"
	state "github.com/weft/weft/fleet"
)

// Fleet checks the store of package fleet, which nodes must share.
func Fleet(t *testing.T, store weft.Option) {
	t.Helper()
	suite{"AValueIsSwapped": valueIsSwapped, "NoSwapIsLost": noSwapIsLost, "ABulkheadHoldsOverNodes": bulkheadHolds}.run(t, store, twoNodes)
}

func valueIsSwapped(f *fleet) {
	a, b, stranger, large := state.Of(f.a), state.Of(f.b), state.Of(f.stranger().a), strings.Repeat("茶\x00", 20_000)
	for i, step := range []struct {
		on               state.Store
		old, next, found string
	}{
		{a, "x", "y", ""}, {a, "", "one", ""}, {b, "", "two", "one"}, {stranger, "", "", ""}, {b, "ONE", "two", "one"},
		{b, "one", "one", "one"}, {b, "one", large, "one"}, {a, "", "", large}, {a, large, "", large}, {b, "", "", ""},
	} {
		if found, err := step.on.Swap(f.Context(), "name", step.old, step.next, time.Hour); found != step.found || err != nil {
			f.Fatalf("step %d finds %.20q and %v, want %.20q", i, found, err, step.found)
		}
	}
	_, err := a.Swap(f.Context(), "name", "", "brief", time.Millisecond)
	for found := "brief"; found != "" && err == nil; found, err = state.Load(f.Context(), b, "name") {
		time.Sleep(100 * time.Millisecond)
	}
	f.must(err)
}

func noSwapIsLost(f *fleet) {
	var adding sync.WaitGroup
	for _, app := range []*weft.App{f.a, f.b, f.a, f.b} {
		adding.Go(func() {
			for seen, left := "", 10; left > 0; {
				n, _ := strconv.Atoi(seen) // none is 0
				found, err := state.Of(app).Swap(f.Context(), "sum", seen, strconv.Itoa(n+1), time.Hour)
				if err != nil {
					f.Error(err)
					return
				}
				if found == seen {
					found, left = strconv.Itoa(n+1), left-1
				}
				seen = found
			}
		})
	}
	adding.Wait()
	if sum, err := state.Load(f.Context(), state.Of(f.a), "sum"); sum != "40" || err != nil {
		f.Errorf("got %s and %v, want 40", sum, err)
	}
}

func bulkheadHolds(f *fleet) {
	var nodes [2]*bulkhead.Bulkhead
	for i, app := range [...]*weft.App{f.a, f.b} {
		var err error
		nodes[i], err = bulkhead.New(app, bulkhead.Config{Name: "b", Max: 3, Wait: time.Minute, Fleet: true})
		f.must(err)
	}
	var inside atomic.Int64
	together(40, func(i int) {
		err := nodes[i%2].Do(f.Context(), "k", func(context.Context) error {
			defer inside.Add(-1)
			if n := inside.Add(1); n > 3 {
				f.Errorf("%d calls are inside", n)
			}
			time.Sleep(5 * time.Millisecond)
			return nil
		})
		if err != nil {
			f.Error(err)
		}
	})
}
