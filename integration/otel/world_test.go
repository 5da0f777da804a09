package otel

import (
	"context"
	"database/sql"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	otelprom "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	_ "modernc.org/sqlite"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/otelweft"
	"github.com/weft/weft/scope"
	"github.com/weft/weft/wefttest"
)

const shopType = "github.com/weft/weft/integration/otel.Shop."

// A world is a Shop whose App reports to the SDK. It lives in a synctest bubble.
type world struct {
	*Shop
	t        *testing.T
	app      *weft.App
	tracer   trace.Tracer
	recorder *tracetest.SpanRecorder
	registry *prometheus.Registry
}

func newWorld(t *testing.T, options ...otelweft.Option) *world {
	w := &world{t: t, recorder: tracetest.NewSpanRecorder(), registry: prometheus.NewRegistry()}
	tracers := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(w.recorder))
	meters := sdkmetric.NewMeterProvider(sdkmetric.WithReader(must(otelprom.New(otelprom.WithRegisterer(w.registry)))))
	w.tracer = tracers.Tracer("server")
	db := must(sql.Open("sqlite", ":memory:"))
	t.Cleanup(func() { db.Close() })
	w.app = wefttest.New(t,
		otelweft.Use(append(options, otelweft.WithTracerProvider(tracers), otelweft.WithMeterProvider(meters))...),
		scope.Use(scope.Everyone(scope.AllRows)))
	must(datasource.New(w.app, datasource.Source{Name: "primary", DB: db}))
	w.Shop = must(NewShop(w.app))
	return w
}

func (w *world) ann() context.Context {
	return weft.WithCaller(w.t.Context(), weft.Caller{User: "ann-4711", Perms: []string{"price"}})
}

// spans returns the ended spans of a name, of which there must be n.
func (w *world) spans(name string, n int) (spans []sdktrace.ReadOnlySpan) {
	w.t.Helper()
	for _, span := range w.recorder.Ended() {
		if span.Name() == name {
			spans = append(spans, span)
		}
	}
	if len(spans) != n {
		w.t.Fatalf("%d spans are named %s, want %d", len(spans), name, n)
	}
	return spans
}

func attributeOf(span sdktrace.ReadOnlySpan, key string) string {
	for _, a := range span.Attributes() {
		if string(a.Key) == key {
			return a.Value.AsString()
		}
	}
	return ""
}

var scopeLabels = regexp.MustCompile(`otel_scope_\w+="[^"]*",|weft_app="test",?`)

// scrape returns weft's samples as Prometheus reads them, less the labels that
// all have.
func (w *world) scrape() map[string]float64 {
	w.t.Helper()
	page := httptest.NewRecorder()
	promhttp.HandlerFor(w.registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if page.Code != http.StatusOK {
		w.t.Fatal(page.Body)
	}
	samples := map[string]float64{}
	for line := range strings.Lines(page.Body.String()) {
		if series, value, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(series, "weft_") {
			samples[strings.ReplaceAll(scopeLabels.ReplaceAllString(series, ""), shopType, "")] = must(strconv.ParseFloat(value, 64))
		}
	}
	return samples
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
