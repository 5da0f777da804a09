package otelweft

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/weft/weft"
)

// A family is the series that share an instrument.
type family struct {
	metric string
	gauge  bool
}

func familyOf(r weft.Reading) family { return family{r.Metric, r.Gauge} }

// A legend says what a family's numbers are, and names the labels for a series'
// Of and Case.
type legend struct {
	unit        string
	of, by      attribute.Key
	description string
}

const (
	cacheKey, executorKey attribute.Key = "weft.cache", "weft.executor"
	outcomeKey, stateKey  attribute.Key = "weft.outcome", "weft.state"
	nameKey, caseKey      attribute.Key = "weft.name", "weft.case"
)

var legends = map[string]legend{
	"cache.reads":            {"{read}", cacheKey, "weft.tier", "Cache reads, by where the value came from."},
	"cache.stale":            {"{read}", cacheKey, caseKey, "Reads that got an old value, since the source failed."},
	"cache.evictions":        {"{eviction}", cacheKey, caseKey, "Cache evictions."},
	"cache.entries":          {"{entry}", cacheKey, caseKey, "Cache entries in this process."},
	"cache.bytes":            {"By", cacheKey, caseKey, "Size of the cache entries in this process."},
	"limit.calls":            {"{call}", "weft.limit", outcomeKey, "Calls that a limit has judged."},
	"dedupe.submissions":     {"{submission}", "weft.dedupe", outcomeKey, "Submissions that were checked for duplicates."},
	"auth.denials":           {"{call}", methodKey, caseKey, "Calls refused for want of a login, permission or role."},
	"scope.denials":          {"{call}", methodKey, caseKey, "Calls refused by a data scope."},
	"tx.ended":               {"{transaction}", nameKey, outcomeKey, "Transactions that have ended."},
	"datasource.connections": {"{connection}", "weft.datasource", stateKey, "Open database connections."},
	"async.tasks":            {"{task}", executorKey, stateKey, "Background tasks."},
	"async.capacity":         {"{task}", executorKey, stateKey, "The room for background tasks."},
	"async.ended":            {"{task}", executorKey, outcomeKey, "Background tasks that have ended."},
	"lock.attempts":          {"{attempt}", "weft.lock", outcomeKey, "Attempts to take a lock."},
	"schedule.runs":          {"{run}", jobKey, outcomeKey, "Runs of scheduled jobs."},
	"schedule.last_success":  {"s", jobKey, caseKey, "When a scheduled job last succeeded, in Unix time."},
	"job.enqueued":           {"{job}", jobKey, caseKey, "Calls that have stored a job, or left it to a transaction."},
	"job.runs":               {"{attempt}", jobKey, outcomeKey, "Attempts at jobs."},
	"job.depth":              {"{job}", "weft.queue", stateKey, "Jobs that have not succeeded, over all nodes."},
	"job.age":                {"s", "weft.queue", caseKey, "How long the oldest ready job has waited."},
	"retry.attempts":         {"{attempt}", nameKey, outcomeKey, "Attempts under a retry."},
	"timeout.expired":        {"{call}", nameKey, caseKey, "Attempts that a timeout has ended."},
	"breaker.calls":          {"{call}", nameKey, outcomeKey, "Calls that a breaker has judged."},
	"breaker.circuits":       {"{circuit}", nameKey, stateKey, "The keys of a breaker that are not closed."},
	"bulkhead.calls":         {"{call}", nameKey, outcomeKey, "Calls that a bulkhead has judged."},
	"bulkhead.inside":        {"{call}", nameKey, stateKey, "Calls that run in a bulkhead, or wait for it."},
	"bulkhead.wait":          {"ms", nameKey, caseKey, "Time spent waiting for a bulkhead."},
	"fallback.runs":          {"{call}", nameKey, outcomeKey, "Calls that a fallback has answered."},
	"audit.records":          {"{record}", nameKey, outcomeKey, "Audit records."},
	"receipt.delivered":      {"{entry}", nameKey, caseKey, "Entries of receipts that this node has delivered."},
	"receipt.waiting":        {"{receipt}", nameKey, stateKey, "Receipts that could not be delivered, over all nodes."},
	"audit.backlog":          {"{record}", nameKey, caseKey, "Audit records that wait in the journal."},
}

func legendOf(metric string) legend { return cmp.Or(legends[metric], legend{of: nameKey, by: caseKey}) }

// instrument makes the family's instrument. A gauge of one node becomes an up-down counter, since it
// adds up over nodes.
func (f family) instrument(meter metric.Meter) (metric.Int64Observable, error) {
	l := legendOf(f.metric)
	name, unit, description := "weft."+f.metric, metric.WithUnit(l.unit), metric.WithDescription(l.description)
	if slices.Contains([]string{"schedule.last_success", "job.depth", "job.age", "receipt.waiting"}, f.metric) { // each node reports the fleet's
		return meter.Int64ObservableGauge(name, unit, description)
	}
	if f.gauge {
		return meter.Int64ObservableUpDownCounter(name, unit, description)
	}
	return meter.Int64ObservableCounter(name, unit, description)
}

// reportReadings reports all series of the families, present and to come.
func (r *reporter) reportReadings(families []family) (errs error) {
	instruments := map[family]metric.Int64Observable{}
	var all []metric.Observable
	for _, f := range families {
		if instrument, err := f.instrument(r.meter); err != nil {
			errs = errors.Join(errs, err)
		} else {
			instruments[f], all = instrument, append(all, instrument)
		}
	}
	if len(all) == 0 {
		return errs
	}
	return errors.Join(errs, r.register(r.meter, func(_ context.Context, o metric.Observer) error {
		for _, reading := range r.app.Readings() {
			if instrument, ok := instruments[familyOf(reading)]; ok {
				o.ObserveInt64(instrument, reading.Value, r.labels(reading))
			}
		}
		return nil
	}, all...))
}

func (r *reporter) labels(reading weft.Reading) metric.ObserveOption {
	l, labels := legendOf(reading.Metric), []attribute.KeyValue{r.identity}
	if reading.Of != "" {
		labels = append(labels, l.of.String(reading.Of))
	}
	if reading.Case != "" {
		labels = append(labels, l.by.String(reading.Case))
	}
	return metric.WithAttributes(labels...)
}
