package job_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/job"
	"github.com/weft/weft/job/internal/fixture"
	"github.com/weft/weft/wefttest"
)

// After an outage, the jobs of all missed ticks are ready at once, and they share one lock.
func TestATicksJobWaitsForABusyLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := wefttest.New(t)
		books, err := fixture.NewBooks(app)
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(2 * time.Hour)
		if jobs := wefttest.Jobs(t, app); len(jobs) != 1 {
			t.Fatalf("the tick stored %+v", jobs)
		}
		err = books.Hold(t.Context(), func() {
			for range 2 {
				_ = wefttest.RunJobs(t, app)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		if jobs := wefttest.Jobs(t, app); len(jobs) != 1 || jobs[0].State == job.Failed {
			t.Errorf("the tick does not wait for the lock, and its body never ran: %+v", jobs)
		}
	})
}
