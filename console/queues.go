package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/job"
)

type queueRow struct {
	Name       string `json:"name"`
	Delayed    count  `json:"delayed"`
	Ready      count  `json:"ready"`
	Running    count  `json:"running"`
	Failed     count  `json:"failed"`
	Age        span   `json:"age_seconds"` // of the oldest that is ready
	DepthChart chart  `json:"depth_chart"`
	AgeChart   chart  `json:"age_chart"`
}

type queuePage struct {
	queueRow
	State  job.State   `json:"state"`
	States []job.State `json:"-"`
	Jobs   []queuedJob `json:"jobs"`
}

type queuedJob struct {
	Ref       string    `json:"ref"`
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Args      string    `json:"args"`
	Caller    string    `json:"caller,omitempty"`
	Tenant    string    `json:"tenant,omitempty"`
	RequestID string    `json:"request_id,omitempty"`
	Attempts  int       `json:"attempts"`
	Time      time.Time `json:"time"`
	Error     string    `json:"error,omitempty"`
}

func (v *view) allQueues(ctx context.Context) ([]job.Queue, error) {
	v.Figures = v.monitor.figures("", "job.") // each node measures the whole fleet
	if client, ok := weft.Lookup[*job.Client](v.app, ""); ok {
		return client.Queues(ctx)
	}
	return nil, nil
}

func (v *view) queueRow(q job.Queue) queueRow {
	row := queueRow{
		Name: q.Name, Age: spanOf(q.Age),
		Delayed: count(q.Jobs[job.Delayed]), Ready: count(q.Jobs[job.Ready]), Running: count(q.Jobs[job.Running]), Failed: count(q.Jobs[job.Failed]),
		DepthChart: v.chart("Depth", inCount, "job.depth", q.Name, string(job.Ready), string(job.Delayed), string(job.Failed)),
		AgeChart:   v.chart("Longest wait", inSeconds, "job.age", q.Name, ""),
	}
	// The gauges are some seconds older than q.
	for i, l := range row.DepthChart.Lines {
		row.DepthChart.Lines[i].endIn(float64(q.Jobs[job.State(l.Name)]))
	}
	row.AgeChart.Lines[0].Name = "age"
	row.AgeChart.Lines[0].endIn(q.Age.Seconds())
	return row
}

func (v *view) queues(ctx context.Context, query url.Values) (any, error) {
	all, err := v.allQueues(ctx)
	if err != nil {
		return nil, err
	}
	return listOf(query, all, func(q job.Queue) string { return q.Name }, v.queueRow)
}

func (v *view) queue(ctx context.Context, query url.Values) (any, error) {
	all, err := v.allQueues(ctx)
	chosen, choiceErr := choose(query, "state", job.States(), func(s job.State) string { return string(s) })
	if err = cmp.Or(err, choiceErr); err != nil {
		return nil, err
	}
	name := typed(query, "name")
	i := slices.IndexFunc(all, func(q job.Queue) bool { return q.Name == name })
	if i < 0 {
		return nil, weft.Errorf(weft.NotFound, "the queue %q has no jobs; choose one from the list", name)
	}
	p := queuePage{queueRow: v.queueRow(all[i]), State: append(chosen, job.Failed)[0], States: job.States(), Jobs: []queuedJob{}}
	client, _ := job.Of(v.app) // it has given the queue
	jobs, err := client.List(ctx, name, p.State, pageSize)
	for _, j := range jobs {
		p.Jobs = append(p.Jobs, queuedJob{
			Ref: j.Ref, ID: j.ID, Name: j.Name, Args: j.Args, Attempts: j.Attempts, Time: j.Time, Error: j.Error,
			Caller: cmp.Or(j.Caller.Name, j.Caller.User), Tenant: j.Caller.Tenant, RequestID: j.Caller.RequestID,
		})
	}
	return p, err
}

var queueActions = []action{
	{name: "retry", title: "Retry a failed job", kind: audit.ActionUpdate, do: onQueue("retried", (*job.Client).Retry)},
	{name: "cancel", title: "Cancel a job", kind: audit.ActionDelete, do: onQueue("cancelled", (*job.Client).Remove)},
}

func onQueue(done outcome, do func(*job.Client, context.Context, string, string) error) func(context.Context, *weft.App, target) (outcome, error) {
	return func(ctx context.Context, app *weft.App, t target) (outcome, error) {
		client, err := job.Of(app)
		if err != nil {
			return "", weft.Errorf(weft.NotFound, "there is no queue %q", t.Name)
		}
		return done, do(client, ctx, t.Name, t.Key)
	}
}
