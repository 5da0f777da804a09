// Package otelweft reports an App to OpenTelemetry: a span for each advised call,
// and the numbers of [weft.App.Readings] and [weft.App.Traffic] as metrics.
//
//	app, err := weft.New("shop", otelweft.Use())
//
// It uses only OpenTelemetry's API. The program sets up the SDK and its exporters.
package otelweft

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
)

// scopeName names the instrumentation scope of all spans and metrics.
const scopeName = "github.com/weft/weft/otelweft"

// An Option changes what [Use] does.
type Option func(*config)

type config struct {
	tracers  trace.TracerProvider
	meters   metric.MeterProvider
	annotate func(context.Context, trace.Span, error)
}

// WithTracerProvider sets where spans go. The default is the global provider.
func WithTracerProvider(p trace.TracerProvider) Option { return func(c *config) { c.tracers = p } }

// WithMeterProvider sets where metrics go. The default is the global provider.
func WithMeterProvider(p metric.MeterProvider) Option { return func(c *config) { c.meters = p } }

// WithAnnotator sets a function that may add to each recorded span before it ends,
// given the call's context and error. Without one, no span has an error's text
// or anything about the caller.
func WithAnnotator(annotate func(context.Context, trace.Span, error)) Option {
	return func(c *config) { c.annotate = annotate }
}

// Use traces the App's advised calls and, from [weft.App.Start] on, reports its
// metrics. It implies [weft.WithMetrics].
func Use(options ...Option) weft.Option {
	return func(app *weft.App) error {
		c := &config{tracers: otel.GetTracerProvider(), meters: otel.GetMeterProvider()}
		for _, option := range options {
			option(c)
		}
		if c.tracers == nil || c.meters == nil {
			return errors.New("otelweft: a provider is nil; leave its option out for the global one, or pass a noop provider")
		}
		if weft.Ensure(app, "", c) != c {
			return errors.New("otelweft: the app would report everything twice; give it otelweft.Use once")
		}
		app.AddCarrier(weft.Carrier{Name: "trace", Capture: captureTrace, Restore: restoreTrace, Optional: true})
		app.Listen(addEvent)
		r := &reporter{app: app, provider: c.meters, meter: c.meters.Meter(scopeName), identity: appKey.String(app.Name())}
		return errors.Join(
			weft.Options(weft.WithMetrics(), weft.WithAdvisors(tracing(c)), async.WithPropagator(continueTrace))(app),
			app.AddHook(context.Background(), weft.Hook{Name: "otelweft", Start: r.start, Stop: r.stop}),
		)
	}
}
