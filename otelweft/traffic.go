package otelweft

import (
	"context"
	"errors"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/weft/weft"
)

// reportTraffic reports one method. OpenTelemetry's API cannot observe a histogram
// that is kept elsewhere, so durations are Prometheus's cumulative buckets, as
// counters. Each method has a scope of its own, because the SDK allows an
// instrument 2,000 series, which the buckets of 72 methods would exceed.
func (r *reporter) reportTraffic(m weft.Info) error {
	method := methodKey.String(m.FullName())
	meter := r.provider.Meter(scopeName, metric.WithInstrumentationAttributes(method))
	var errs []error
	counter := func(name, description string) metric.Int64ObservableCounter {
		c, err := meter.Int64ObservableCounter(name, metric.WithUnit("{call}"), metric.WithDescription(description))
		errs = append(errs, err)
		return c
	}
	calls := counter("weft.method.calls", "Calls that have begun.")
	failed := counter("weft.method.errors", "Calls that ended in an error or a panic.")
	buckets := counter("weft.method.duration.bucket", "Calls that took less than le seconds.")
	spent, err := meter.Float64ObservableCounter("weft.method.time", metric.WithUnit("s"), metric.WithDescription("Time spent in calls."))
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}

	labels := metric.WithAttributes(r.identity, method)
	return r.register(meter, func(_ context.Context, o metric.Observer) error {
		t := r.app.Traffic(m)
		o.ObserveInt64(calls, t.Calls, labels)
		for code, n := range t.ErrorsByCode() {
			if n > 0 || code == weft.Internal {
				o.ObserveInt64(failed, n, metric.WithAttributes(r.identity, method, codeKey.String(string(code))))
			}
		}
		if t.Calls == 0 {
			return nil
		}
		o.ObserveFloat64(spent, t.Total.Seconds(), labels)
		var below int64
		for i, n := range t.Latency {
			below += n
			bound := "+Inf"
			if i < len(t.Latency)-1 {
				bound = strconv.FormatFloat(float64(weft.LatencyBound(i).Microseconds())/1e6, 'g', -1, 64)
			}
			o.ObserveInt64(buckets, below, metric.WithAttributes(r.identity, method, attribute.String("le", bound)))
		}
		return nil
	}, calls, failed, buckets, spent)
}
