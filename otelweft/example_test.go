package otelweft_test

import (
	"context"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/weft/weft"
	"github.com/weft/weft/otelweft"
)

func ExampleUse() {
	// Spans and metrics go to the global providers, whenever those are set.
	app, err := weft.New("shop", otelweft.Use())
	fmt.Println(app.HasMetrics(), err)
	// Output: true <nil>
}

func ExampleWithAnnotator() {
	withTenant := otelweft.WithAnnotator(func(ctx context.Context, span trace.Span, _ error) {
		span.SetAttributes(attribute.String("shop.tenant", weft.CallerFrom(ctx).Tenant))
	})
	_, err := weft.New("shop", otelweft.Use(withTenant))
	fmt.Println(err)
	// Output: <nil>
}
