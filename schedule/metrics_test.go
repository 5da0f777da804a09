package schedule_test

import (
	"context"
	"errors"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/wefttest"
)

func TestRunsAreCountedByOutcome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := wefttest.New(t, weft.WithMetrics())
		s, err := schedule.Of(app)
		if err != nil {
			t.Fatal(err)
		}
		next := errors.New("the first run fails")
		if err := s.Add(schedule.Job{Name: "counted", Timings: []schedule.Timing{{Rate: time.Second}}, Run: func(context.Context) (err error) {
			err, next = next, nil
			return err
		}}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(2500 * time.Millisecond)
		got := map[string]int64{}
		for _, r := range app.Readings() {
			if r.Of == "counted" {
				got[r.Case] = r.Value
			}
		}
		if want := map[string]int64{"": time.Now().Unix(), "succeeded": 2, "failed": 1, "skipped": 0}; !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
