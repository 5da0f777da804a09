package wefttest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/job"
	"github.com/weft/weft/receipt"
)

// Jobs returns the App's jobs that have not succeeded, in the order in which they were enqueued.
// The App must be from this package, without an engine of its own. It runs no job by itself.
func Jobs(t testing.TB, app *weft.App) []job.Info {
	t.Helper()
	e := engineOf(t, app)
	client, err := job.Of(app)
	if err != nil {
		t.Fatal(err)
	}
	var jobs []job.Info
	for _, held := range e.all() {
		jobs = append(jobs, client.Describe(held.stored(), held.state()))
	}
	return jobs
}

// RunJobs makes one attempt at each job that is waiting now, due or not, and returns the errors' text.
// A job that will be tried again stays for the next call. So do those that the runs enqueue.
func RunJobs(t testing.TB, app *weft.App) error {
	t.Helper()
	e := engineOf(t, app)
	var errs []error
	for _, listed := range e.all() {
		held := e.begin(listed.ID)
		if held == nil {
			continue
		}
		select {
		case <-e.planned:
		case <-time.After(time.Minute):
			t.Fatal("wefttest: the app has no workers; leave out job.WithoutWorkers")
		}
		result := e.run(t.Context(), held.Name, held.Payload, held.attempts)
		if e.end(held.ID, result); result.Next != job.Finish {
			errs = append(errs, fmt.Errorf("job %s: %s", held.Name, result.Error))
		}
	}
	return errors.Join(errs...)
}

func engineOf(t testing.TB, app *weft.App) *heldJobs {
	t.Helper()
	e, ok := weft.Lookup[*heldJobs](app, "")
	if !ok {
		t.Fatal("wefttest: the app's jobs go elsewhere; make it with wefttest.New, and without an engine")
	}
	if err := receipt.Of(app).Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
	return e
}

// defaultEngine gives an engine to an App that has none.
func defaultEngine(app *weft.App) error {
	if _, has := weft.Lookup[*job.Client](app, ""); has {
		return nil
	}
	return job.UseEngine(weft.Ensure(app, "", &heldJobs{planned: make(chan struct{}), seen: map[string]bool{}, stamps: map[string]int64{}}))(app)
}
