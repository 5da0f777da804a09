package weft_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/weftgen"
)

func meteredMethod(t *testing.T, body weft.Func[int, int], options ...weft.Option) (*weft.App, weft.Func[int, int]) {
	t.Helper()
	app, err := weft.New("test", options...)
	if err != nil {
		t.Fatal(err)
	}
	type service struct{}
	w, chain := weftgen.NewWeaver(new(service), app), &weftgen.Chain[weft.Func[int, int]]{}
	weftgen.NewSite(w, "Do", weftgen.Wrap[int, int], body)
	chain.Bind(w)
	if err := w.Finish(); err != nil {
		t.Fatal(err)
	}
	return app, chain.Func("Do")
}

func TestTrafficCountsAndTimesEveryCallOfAQuietMethod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, do := meteredMethod(t, func(_ context.Context, n int) (int, error) {
			time.Sleep(3 * time.Millisecond)
			if n == 1 {
				panic("on purpose")
			}
			return 0, []error{errors.New("failed"), nil}[min(n, 1)]
		}, weft.WithMetrics())
		for n := range 2000 {
			weft.Protect(func() error { _, err := do(t.Context(), n); return err }, func(error) {})
		}
		want := weft.Traffic{Calls: 2000, Errors: 2, Total: 6 * time.Second}
		want.Latency[12] = 2000 // from 2,048 to 4,096 microseconds
		if got := app.Traffic(app.Methods()[0]); got.Calls != want.Calls || got.Errors != 2 || got.Total != want.Total || got.Latency != want.Latency || maps.Collect(got.ErrorsByCode())[weft.Internal] != 2 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestSampledLatencyStandsForAllCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app, do := meteredMethod(t, func(_ context.Context, n int) (int, error) {
			time.Sleep(time.Duration(1+2*(n%2)) * time.Microsecond)
			return 0, nil
		}, weft.WithMetrics())
		const calls = 100_000
		for n := range calls {
			if _, err := do(t.Context(), n); err != nil {
				t.Fatal(err)
			}
		}
		got := app.Traffic(app.Methods()[0])
		quick, slow := got.Latency[1], got.Latency[2]
		if got.Calls != calls || quick+slow < calls-400 || min(quick, slow) < calls*4/10 {
			t.Errorf("got %d calls, %d quick and %d slow; want half of %d each", got.Calls, quick, slow, calls)
		}
	})
}

func TestSeriesAreSharedByNameAndOffByDefault(t *testing.T) {
	counted, level := weft.Series{Metric: "b", Of: "x"}, weft.Series{Metric: "a"}
	for want, options := range map[int][]weft.Option{1: nil, 2: {weft.WithMetrics()}} {
		app, _ := meteredMethod(t, nil, options...)
		app.Counter(counted).Add(2)
		app.Counter(counted).Add(3)
		app.Gauge(level, func() int64 { return 7 })
		all := []weft.Reading{{Series: level, Value: 7, Gauge: true}, {Series: counted, Value: 5}}
		if got := app.Readings(); !slices.Equal(got, all[:want]) {
			t.Errorf("got %+v, want %+v", got, all[:want])
		}
	}
}
