package console_test

import (
	"context"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/job"
	"github.com/weft/weft/wefttest"
)

func TestAFailedJobIsShownRetriedAndCancelled(t *testing.T) {
	type login struct{ User, Password string }
	r := newRig(t)
	r.expect(r.get("/queues"), 200, "There is no queue")
	f := must(job.Define(r.app, job.Config{Name: "sync", Queue: "mail"}, func(context.Context, login) error {
		return weft.Errorf(weft.Invalid, "<b>no</b>")
	}))
	check(f.Enqueue(t.Context(), login{"ann", "hunter22"}, job.EnqueueOptions{}))
	if wefttest.RunJobs(t, r.app) == nil {
		t.Fatal("the job has succeeded")
	}
	r.expect(r.get("/queues.json"), 200, `"failed":1`)
	r.expect(r.get("/queues.json"), 200, `{"name":"failed","values":[1]}`) // the chart does not wait for the gauge
	page := r.get("/queue?name=mail")
	if r.expect(page, 200, "&lt;b&gt;no&lt;/b&gt;"); strings.Contains(page.Body.String(), "hunter22") {
		t.Error("the page shows a password")
	}
	r.expect(r.get("/queue?name=mail&state=lost"), 400, "give one of delayed")
	key := "&key=" + wefttest.Jobs(t, r.app)[0].Ref
	r.expect(r.as("guest").post("/queue.json?name=mail", "action=retry"+key), 403, "you may view")
	r.expect(r.post("/queue.json?name=mail", "action=retry"+key), 200, "retried")
	r.expect(r.get("/queue?name=mail&state=Ready"), 200, "sync")
	r.expect(r.post("/queue.json?name=mail", "action=cancel"+key), 200, "cancelled")
	r.expect(r.post("/queue.json?name=mail", "action=cancel"+key), 404, "no such job")
	if records := wefttest.Audited(t, r.app); len(records) != 4 || records[2].Title != "Cancel a job" {
		t.Errorf("the records are %+v", records)
	}
}
