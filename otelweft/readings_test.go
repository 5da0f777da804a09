package otelweft

import (
	"testing"

	"go.opentelemetry.io/otel/metric/noop"
)

// A backend adds up an up-down counter over nodes, which would multiply a number of the whole fleet.
func TestOnlyANodesOwnGaugesAddUp(t *testing.T) {
	for metric, want := range map[string]bool{
		"audit.backlog":         true,
		"cache.entries":         true,
		"job.age":               false,
		"job.depth":             false,
		"receipt.waiting":       false,
		"schedule.last_success": false,
	} {
		instrument, err := family{metric: metric, gauge: true}.instrument(noop.Meter{})
		if _, addsUp := instrument.(noop.Int64ObservableUpDownCounter); addsUp != want || err != nil {
			t.Errorf("%s: got %T and %v; want it to add up: %t", metric, instrument, err, want)
		}
	}
}
