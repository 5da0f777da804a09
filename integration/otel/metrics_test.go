package otel

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/weft/weft"
	"github.com/weft/weft/otelweft"
	"github.com/weft/weft/weftgen"
)

// expect scrapes twice, since what is woven after Start is found by the first.
func (w *world) expect(want map[string]float64) map[string]float64 {
	w.t.Helper()
	w.scrape()
	synctest.Wait()
	got := w.scrape()
	for series, value := range want {
		if found, ok := got[series]; !ok || found != value {
			w.t.Errorf("%s is %v (present: %v), want %v", series, found, ok, value)
		}
	}
	return got
}

func TestEveryConcernReachesPrometheus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		for _, item := range []string{"tea", "tea", "milk", "rice"} {
			_, _ = w.Price(w.ann(), item)
		}
		_, _ = w.Price(t.Context(), "tea")
		_, _ = w.Sales(t.Context())
		_, _ = w.Order(w.ann(), "tea"), w.Order(w.ann(), "tea")
		must(w.Later(w.ann(), fails(nil)).Wait(t.Context()))
		time.Sleep(time.Hour + time.Second)
		must(w.Price(w.ann(), "jam"))

		got := w.expect(map[string]float64{
			`weft_methods{}`: 6,
			`weft_method_calls_total{weft_method="Price"}`:                               6,
			`weft_method_errors_total{weft_code="rate_limited",weft_method="Price"}`:     1,
			`weft_method_errors_total{weft_code="unauthenticated",weft_method="Price"}`:  1,
			`weft_cache_reads_total{weft_cache="prices",weft_tier="local"}`:              1,
			`weft_cache_reads_total{weft_cache="prices",weft_tier="source"}`:             3,
			`weft_cache_evictions_total{weft_cache="prices"}`:                            1,
			`weft_limit_calls_total{weft_limit="prices",weft_outcome="refused"}`:         1,
			`weft_dedupe_submissions_total{weft_dedupe="Order",weft_outcome="refused"}`:  1,
			`weft_auth_denials_total{weft_method="Price"}`:                               1,
			`weft_scope_denials_total{weft_method="Sales"}`:                              1,
			`weft_tx_ended_total{weft_outcome="committed"}`:                              1,
			`weft_datasource_connections{weft_datasource="primary",weft_state="in_use"}`: 0,
			`weft_async_capacity{weft_executor="default",weft_state="running"}`:          64,
			`weft_async_ended_total{weft_executor="default",weft_outcome="succeeded"}`:   1,
			`weft_lock_attempts_total{weft_lock="stock",weft_outcome="acquired"}`:        1,
			`weft_schedule_runs_total{weft_job="nightly",weft_outcome="succeeded"}`:      1,
			`weft_audit_records_total{weft_outcome="shipped"}`:                           2,
			`weft_audit_backlog{}`: 0,
		})
		for _, gauge := range []string{`weft_cache_entries{weft_cache="prices"}`, `weft_cache_bytes{weft_cache="prices"}`} {
			equal(t, gauge+" above 0", got[gauge] > 0, true)
		}
		concerns := 0
		for series := range got {
			if !strings.HasPrefix(series, "weft_method") {
				concerns++
			}
			if strings.Contains(series, "weft_name") || strings.Contains(series, "weft_case") {
				t.Errorf("%s has no label of its own", series)
			}
		}
		equal(t, "the number of series", concerns, len(w.app.Readings()))
	})
}

func TestDurationsAreCumulativeBuckets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		for _, d := range []time.Duration{3 * time.Millisecond, 3 * time.Millisecond, time.Second, 100 * time.Second} {
			_ = w.Run(t.Context(), func(context.Context) error { time.Sleep(d); return nil })
		}
		want := map[string]float64{`weft_method_time_seconds_total{weft_method="Run"}`: 101.006}
		for le, n := range map[string]float64{"1e-06": 0, "0.002048": 0, "0.004096": 2, "0.524288": 2, "1.048576": 3, "67.108864": 3, "+Inf": 4} {
			want[`weft_method_duration_bucket_total{le="`+le+`",weft_method="Run"}`] = n
		}
		w.expect(want)
	})
}

func TestManyMethodsKeepAllTheirBuckets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		weaver, want := weftgen.NewWeaver(new(Shop), w.app), map[string]float64{}
		chains := make([]weftgen.Chain[weft.Func[int, int]], 100)
		for i := range chains {
			weftgen.NewSite(weaver, fmt.Sprint("M", i), weftgen.Wrap[int, int], func(context.Context, int) (int, error) { return 0, nil })
			chains[i].Bind(weaver)
			want[fmt.Sprintf(`weft_method_duration_bucket_total{le="+Inf",weft_method="M%d"}`, i)] = 1
		}
		must(0, weaver.Finish())
		for i := range chains {
			must(chains[i].Func("")(t.Context(), 0))
		}
		w.expect(want)
	})
}

func TestNewSeriesAppearAndABadNameSpoilsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.expect(nil)
		w.app.Counter(weft.Series{Metric: "重试"}).Add(1)
		w.app.Counter(weft.Series{Metric: "hedge.attempts", Of: "支付", Case: "failed"}).Add(2)
		w.app.Gauge(weft.Series{Metric: "breaker.open"}, func() int64 { return 1 })
		w.expect(map[string]float64{`weft_hedge_attempts_total{weft_case="failed",weft_name="支付"}`: 2, `weft_breaker_open{}`: 1})
	})
}

func TestStoppedAppGivesItsLastCountsAndIsThenLetGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.Later(t.Context(), func(context.Context) error { time.Sleep(time.Second); return nil })
		must(0, w.app.Stop(t.Context()))
		equal(t, "the drained tasks", w.scrape()[`weft_async_ended_total{weft_executor="default",weft_outcome="succeeded"}`], 1)
		time.Sleep(2 * time.Minute)
		equal(t, "the series that are left", len(w.scrape()), 0)
	})
}

func TestGlobalProvidersAreTheDefault(t *testing.T) {
	recorder, reader := tracetest.NewSpanRecorder(), sdkmetric.NewManualReader()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)))
	otel.SetMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	app := must(weft.New("shop", otelweft.Use()))
	weaver, chain := weftgen.NewWeaver(new(Shop), app), &weftgen.Chain[weft.Func[int, int]]{}
	weftgen.NewSite(weaver, "Get", weftgen.Wrap[int, int], func(context.Context, int) (int, error) { return 0, nil })
	chain.Bind(weaver)
	must(0, weaver.Finish())
	must(0, app.Start(t.Context()))
	defer func() { must(0, app.Stop(t.Context())) }()

	must(chain.Func("")(t.Context(), 0))

	equal(t, "the number of spans", len(recorder.Ended()), 1)
	var first metricdata.ResourceMetrics
	must(0, reader.Collect(t.Context(), &first))
	equal(t, "the calls in the first collection", strings.Contains(fmt.Sprint(first.ScopeMetrics), "weft.method.calls"), true)
}
