package audit_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/audit/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestMetricsFollowTheRecordsWhicheverOptionComesFirst(t *testing.T) {
	open := make(chan struct{})
	sink := audit.SinkFunc(func(_ context.Context, batch []audit.Record) error {
		<-open
		if slices.ContainsFunc(batch, func(r audit.Record) bool { return strings.Contains(r.Args, "bad") }) {
			return audit.ErrRefused
		}
		return nil
	})
	app := wefttest.New(t, audit.Use(audit.Config{Dir: t.TempDir(), Sink: sink}), weft.WithMetrics())
	expect := func(backlog, setAside, delivered int64) {
		t.Helper()
		want := []weft.Reading{
			{Series: weft.Series{Metric: "audit.backlog"}, Value: backlog, Gauge: true},
			{Series: weft.Series{Metric: "audit.records", Case: "set_aside"}, Value: setAside},
			{Series: weft.Series{Metric: "audit.records", Case: "shipped"}, Value: delivered},
		}
		got := slices.DeleteFunc(app.Readings(), func(r weft.Reading) bool { return !strings.HasPrefix(r.Metric, "audit.") })
		if !slices.Equal(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
	users, err := fixture.New(app)
	noError(t, err)
	for _, name := range []string{"Ann", "bad", "Bo"} {
		noError(t, users.Rename(t.Context(), 1, name))
	}
	expect(3, 0, 0)
	close(open)
	trail, err := audit.Of(app)
	noError(t, err)
	noError(t, trail.Flush(t.Context()))
	expect(0, 1, 2)
}
