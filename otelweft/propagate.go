package otelweft

import (
	"context"
	"net/url"

	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// continueTrace puts a task in its submitter's trace, so that one decision samples
// both. It gets the span's identity only, as the span may have ended by then.
func continueTrace(submitter, task context.Context) context.Context {
	if parent := trace.SpanContextFromContext(submitter); parent.IsValid() {
		task = trace.ContextWithSpanContext(task, parent)
	}
	if bag := baggage.FromContext(submitter); bag.Len() > 0 {
		task = baggage.ContextWithBaggage(task, bag)
	}
	return task
}

// w3c is not the global propagator, because a stored envelope must open whatever that is then.
func w3c() propagation.TextMapPropagator {
	return propagation.NewCompositeTextMapPropagator(propagation.TraceContext{}, propagation.Baggage{})
}

func captureTrace(ctx context.Context) string {
	headers := propagation.HeaderCarrier{}
	w3c().Inject(ctx, headers)
	return url.Values(headers).Encode()
}

func restoreTrace(ctx context.Context, captured string) (context.Context, error) {
	headers, err := url.ParseQuery(captured)
	return w3c().Extract(ctx, propagation.HeaderCarrier(headers)), err
}
