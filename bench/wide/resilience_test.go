package wide

import (
	"context"
	"strconv"
	"time"

	"github.com/weft/weft/breaker"
	"github.com/weft/weft/bulkhead"
	"github.com/weft/weft/retry"
	"github.com/weft/weft/timeout"
)

func resilienceSweeps() []sweep {
	return []sweep{
		{"resilience", inMemory, inCode, byKeys, resilientCall},
		{"fleet-bulkhead", []store{redis, sqlFleet}, []via{plain}, axis{inKeys, []int{1, 10_000}}, fleetBulkhead},
	}
}

func resilientCall(r *rig) op {
	app := r.newApp()
	if r.via == directive {
		c := &resilient{}
		r.check(c.weave(app))
		return func(ctx context.Context, i int) error { return c.Call(ctx, strconv.Itoa(r.key(i))) }
	}
	retrier, circuits := must(retry.New(app, retry.Config{Name: "wide"}))(r), must(breaker.New(app, breaker.Config{Name: "wide"}))(r)
	places := must(bulkhead.New(app, bulkhead.Config{Name: "wide", Max: 100}))(r)
	timed := func(ctx context.Context) error { return timeout.Do(ctx, time.Minute, nothing) }
	return func(ctx context.Context, i int) error {
		host := strconv.Itoa(r.key(i))
		return retrier.Do(ctx, func(ctx context.Context) error {
			return circuits.Do(ctx, host, func(ctx context.Context) error { return places.Do(ctx, host, timed) })
		})
	}
}

func fleetBulkhead(r *rig) op {
	places := must(bulkhead.New(r.newApp(), bulkhead.Config{Name: "wide", Max: 100, Fleet: true}))(r)
	return func(ctx context.Context, i int) error { return places.Do(ctx, strconv.Itoa(r.key(i)), nothing) }
}
