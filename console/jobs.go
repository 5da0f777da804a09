package console

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/schedule"
)

// runWait is how long an operator waits for a run, which then goes on alone.
const runWait = 3 * time.Second

type jobRow struct {
	Name    string    `json:"name"`
	Method  string    `json:"method,omitempty"`
	Timings []string  `json:"timings"`
	Fleet   bool      `json:"fleet"`
	Paused  bool      `json:"paused"`
	Running bool      `json:"running"`
	Next    time.Time `json:"next,omitzero"`
	Lock    *holding  `json:"lock,omitempty"`
	Runs    []run     `json:"runs"` // the latest first
	Pauses  []pause   `json:"pauses"`
}

type pause struct {
	Time   time.Time `json:"time"`
	Paused bool      `json:"paused"`
	By     string    `json:"by,omitempty"`
}

type run struct {
	Began   time.Time        `json:"began"`
	Took    span             `json:"took_seconds"`
	Outcome schedule.Outcome `json:"outcome"`
	Manual  bool             `json:"manual"`
	Error   string           `json:"error,omitempty"`
	Tick    time.Time        `json:"tick,omitzero"`
	Node    string           `json:"node"`
	By      string           `json:"by,omitempty"`
}

func (c *console) jobs(ctx context.Context, query url.Values) (any, error) {
	all, rowOf := c.scheduled()
	l, err := listOf(query, all, func(s schedule.Status) string { return s.Name + " " + stateOf(s) }, rowOf)
	c.askStore(ctx, l.Rows)
	return l, err
}

// stateOf lets a filter find the jobs that need attention.
func stateOf(s schedule.Status) (words string) {
	if s.Paused {
		words += "paused "
	}
	if s.Running {
		words += "running "
	}
	if len(s.Runs) > 0 {
		words += string(s.Runs[0].Outcome)
	}
	return words
}

func (c *console) job(ctx context.Context, query url.Values) (any, error) {
	all, rowOf := c.scheduled()
	name := query.Get("name")
	i := slices.IndexFunc(all, func(s schedule.Status) bool { return s.Name == name })
	if i < 0 {
		return nil, weft.Errorf(weft.NotFound, "there is no job %q; choose one from the list", name)
	}
	rows := []jobRow{rowOf(all[i])}
	c.askStore(ctx, rows)
	return rows[0], nil
}

// askStore finds who holds the jobs' locks, and what other nodes have done with the
// jobs. If that fails, the rest stay as this node last heard.
func (c *console) askStore(ctx context.Context, rows []jobRow) {
	var locks []*holding
	for _, row := range rows {
		locks = append(locks, row.Lock)
	}
	c.findHolders(ctx, locks...)
	ctx, cancel := context.WithTimeout(ctx, holderWait)
	defer cancel()
	scheduler, _ := weft.Lookup[*schedule.Scheduler](c.app, "") // it has given the rows
	for i := range rows {
		status, err := scheduler.Job(ctx, rows[i].Name)
		if err != nil || ctx.Err() != nil {
			return
		}
		rows[i].setHistory(status)
	}
}

func (row *jobRow) setHistory(s schedule.Status) {
	row.Paused, row.Runs, row.Pauses = s.Paused, []run{}, []pause{}
	for _, r := range s.Runs {
		row.Runs = append(row.Runs, run{r.Began, spanOf(r.Took), r.Outcome, r.Manual, errorText(r.Err), r.Tick, r.Node, r.By})
	}
	for _, p := range s.Pauses {
		row.Pauses = append(row.Pauses, pause(p))
	}
}

// scheduled returns the jobs, and what makes a row of one.
func (c *console) scheduled() ([]schedule.Status, func(schedule.Status) jobRow) {
	scheduler, ok := weft.Lookup[*schedule.Scheduler](c.app, "") // schedule.Of would set one up
	if !ok {
		return nil, nil
	}
	locks := c.declaredLocks()
	return scheduler.Jobs(), func(s schedule.Status) jobRow {
		row := jobRow{Name: s.Name, Method: s.Method, Fleet: s.Fleet, Running: s.Running, Next: s.Next}
		for _, t := range s.Timings {
			row.Timings = append(row.Timings, t.String())
		}
		row.setHistory(s)
		for _, d := range locks {
			if d.Method == s.Method && d.Instance == s.Instance {
				row.Lock = &holding{Name: d.Name}
			}
		}
		return row
	}
}

var jobActions = []action{
	{name: "run", title: "Run a job now", kind: audit.ActionOther, do: onJob(runNow)},
	{name: "pause", title: "Pause a job", kind: audit.ActionUpdate, do: onJob(func(ctx context.Context, s *schedule.Scheduler, name string) (outcome, error) {
		return "paused", s.Pause(ctx, name)
	})},
	{name: "resume", title: "Resume a job", kind: audit.ActionUpdate, do: onJob(func(ctx context.Context, s *schedule.Scheduler, name string) (outcome, error) {
		return "resumed", s.Resume(ctx, name)
	})},
}

func onJob(do func(context.Context, *schedule.Scheduler, string) (outcome, error)) func(context.Context, *weft.App, target) (outcome, error) {
	return func(ctx context.Context, app *weft.App, t target) (outcome, error) {
		s, ok := weft.Lookup[*schedule.Scheduler](app, "")
		if !ok {
			return "", weft.Errorf(weft.NotFound, "there is no job %q", t.Name)
		}
		return do(ctx, s, t.Name)
	}
}

func runNow(ctx context.Context, s *schedule.Scheduler, name string) (outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, runWait)
	defer cancel()
	switch r, err := s.RunNow(ctx, name); {
	case err != nil && ctx.Err() != nil:
		return "running", nil //nolint:nilerr // only the wait has ended
	case err != nil:
		return "", err
	case r.Outcome == schedule.Skipped:
		return "", weft.Errorf(weft.Conflict, "the job did not run, since its lock is busy; try again when it is free")
	case r.Outcome == schedule.Failed:
		return "", weft.Wrap(weft.Internal, "the job failed", r.Err)
	default:
		return "succeeded", nil
	}
}
