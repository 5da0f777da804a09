package main

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/weft/weft"
	_ "github.com/weft/weft/bench/pass"
	"github.com/weft/weft/otelweft"
	"github.com/weft/weft/store/memstore"
)

func telemetryCases() []benchCase {
	const peer = "hand-written span"
	off, unsampled := otel.GetTracerProvider(), sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.NeverSample()))
	return []benchCase{
		{name: "chain-5-counted", peer: "hand-written decorators", goal: 0.7, ours: store(counted).advices, theirs: decorators},
		{name: "otel-off", peer: peer, goal: 0.9, ours: wovenSpan(off), theirs: writtenSpan(off)},
		{name: "otel-unsampled", peer: peer, goal: 0.9, ours: wovenSpan(unsampled), theirs: writtenSpan(unsampled)},
	}
}

func counted(*rig) (weft.Option, error) { return weft.Options(memstore.Use(), weft.WithMetrics()), nil }

type traced struct{ weft tracedWeft }

//weft:pass n=1
func (*traced) doNext(_ context.Context, id int64) (int64, error) { return id + 1, nil }

type spanDecorator struct {
	tracer trace.Tracer
	inner  nexter
}

func (d *spanDecorator) Next(ctx context.Context, id int64) (int64, error) {
	ctx, span := d.tracer.Start(ctx, "traced.Next")
	defer span.End()
	next, err := d.inner.Next(ctx, id)
	if err != nil {
		span.SetStatus(codes.Error, "internal")
	}
	return next, err
}

// wovenSpan counts and times the calls too, which the peer does not.
func wovenSpan(provider trace.TracerProvider) side {
	return func(r *rig) (work, error) {
		woven := &traced{}
		return nextWork(woven), r.start(otelweft.Use(otelweft.WithTracerProvider(provider)), woven.weave)
	}
}

func writtenSpan(provider trace.TracerProvider) side {
	return func(*rig) (work, error) {
		return nextWork(&spanDecorator{provider.Tracer("bench"), &decorator{&bare{}}}), nil
	}
}
