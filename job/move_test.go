package job_test

import (
	"errors"
	"testing"
	"time"

	"github.com/weft/weft/job/internal/fixture"
	"github.com/weft/weft/wefttest"
)

func TestAMethodThatCancelsAJobAndCallsItAgainMovesIt(t *testing.T) {
	app := wefttest.New(t)
	leases, err := fixture.NewLeases(app)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(leases.Expire(t.Context(), 1, time.Minute), leases.Extend(t.Context(), 1, time.Hour)); err != nil {
		t.Fatal(err)
	}
	if jobs := wefttest.Jobs(t, app); len(jobs) != 1 || time.Until(jobs[0].Time) < 30*time.Minute {
		t.Errorf("the jobs are %+v, want one that is due in an hour", jobs)
	}
}
