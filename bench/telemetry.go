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
	unsampled := sdktrace.NewTracerProvider(sdktrace.WithSampler(sdktrace.NeverSample()))
	return []benchCase{
		{name: "chain-5-counted", peer: "hand-written decorators", goal: 0.7, setUp: store(counted).againstDecorators},
		{name: "cache-flat-counted", peer: "sturdyc", goal: 2, setUp: store(counted).againstUsers(sturdycUsers)},
		{name: "otel-off", peer: peer, goal: 0.9, setUp: againstSpan(otel.GetTracerProvider())},
		{name: "otel-unsampled", peer: peer, goal: 0.9, setUp: againstSpan(unsampled)},
	}
}

func counted(*rig) (weft.Option, error) { return weft.Options(memstore.Use(), weft.WithMetrics()), nil }

func nextWork(service nexter) work {
	return func(ctx context.Context, n int) error {
		for id := range int64(n) {
			if next, err := service.Next(ctx, id); next != id+1 {
				return wrongResult(id, err)
			}
		}
		return nil
	}
}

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

// againstSpan has weft count and time the calls too, which the peer does not.
func againstSpan(provider trace.TracerProvider) func(*rig) (work, work, error) {
	return func(r *rig) (work, work, error) {
		woven := &traced{}
		err := r.start(otelweft.Use(otelweft.WithTracerProvider(provider)), woven.weave)
		return nextWork(woven), nextWork(&spanDecorator{provider.Tracer("bench"), &decorator{&bare{}}}), err
	}
}
