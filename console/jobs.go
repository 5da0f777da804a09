package console

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/schedule"
)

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

// A jobState is what the store does not know of a job.
type jobState struct {
	Running bool      `json:",omitzero"`
	Next    time.Time `json:",omitzero"`
}

func (m *monitor) jobs(_ context.Context, name string) report {
	r := report{Jobs: map[string]jobState{}}
	if scheduler, ok := weft.Lookup[*schedule.Scheduler](m.app, ""); ok {
		for _, s := range scheduler.Jobs() {
			if name == "" || s.Name == name {
				r.Jobs[s.Name] = jobState{s.Running, s.Next}
			}
		}
	}
	return r
}

// addJobs has a job running if any node runs it, and next when the first does.
func addJobs(sum, other map[string]jobState) map[string]jobState {
	if sum == nil {
		return other
	}
	for name, b := range other {
		a := sum[name]
		if a.Running = a.Running || b.Running; a.Next.IsZero() || !b.Next.IsZero() && b.Next.Before(a.Next) {
			a.Next = b.Next
		}
		sum[name] = a
	}
	return sum
}

func (v *view) jobs(ctx context.Context, query url.Values) (any, error) {
	all := v.scheduled()
	byState := v.filtersByState(typed(query, "q"))
	var stale error
	if byState && !v.refresh(ctx, all) {
		stale = weft.Errorf(weft.Unavailable, "the store has not answered for every job, so the filter may miss some; try again")
	}
	l, err := listOf(query, all, func(row *jobRow) string { return row.Name + " " + v.languages.Words(row.state()) }, func(row *jobRow) *jobRow { return row })
	if !byState {
		v.refresh(ctx, l.Rows)
	}
	v.findJobHolders(ctx, l.Rows)
	return l, cmp.Or(err, stale)
}

// filtersByState reports whether a filter needs what the store has of every job, and not only of those on the page.
func (v *view) filtersByState(filter string) bool {
	states := v.languages.Words(fmt.Sprint("paused ", schedule.Succeeded, " ", schedule.Failed, " ", schedule.Skipped))
	return slices.ContainsFunc(strings.Fields(fold(filter)), func(word string) bool { return strings.Contains(states, word) })
}

// state lets a filter find the jobs that need attention.
func (row *jobRow) state() (words string) {
	if row.Paused {
		words += "paused "
	}
	if row.Running {
		words += "running "
	}
	if len(row.Runs) > 0 {
		words += string(row.Runs[0].Outcome)
	}
	return words
}

func (v *view) job(ctx context.Context, query url.Values) (any, error) {
	name := query.Get("name")
	rows := slices.DeleteFunc(v.scheduled(), func(row *jobRow) bool { return row.Name != name })
	if len(rows) == 0 {
		return nil, weft.Errorf(weft.NotFound, "there is no job %q; choose one from the list", name)
	}
	v.refresh(ctx, rows)
	v.findJobHolders(ctx, rows)
	return rows[0], nil
}

// refresh asks the store what other nodes have done with the jobs, and reports whether it has
// answered for all. The rest stay as this node last heard.
func (v *view) refresh(ctx context.Context, rows []*jobRow) bool {
	ctx, cancel := context.WithTimeout(ctx, holderWait)
	defer cancel()
	scheduler, _ := weft.Lookup[*schedule.Scheduler](v.app, "") // it has given the rows
	var answered atomic.Int64
	fourAtATime(rows, func(row *jobRow) {
		if ctx.Err() != nil {
			return
		}
		if status, err := scheduler.Job(ctx, row.Name); err == nil {
			row.setHistory(status)
			answered.Add(1)
		}
	})
	return int(answered.Load()) == len(rows)
}

func (v *view) findJobHolders(ctx context.Context, rows []*jobRow) {
	var locks []*holding
	for _, row := range rows {
		locks = append(locks, row.Lock)
	}
	v.findHolders(ctx, locks...)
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

func (v *view) scheduled() (rows []*jobRow) {
	scheduler, ok := weft.Lookup[*schedule.Scheduler](v.app, "") // schedule.Of would set one up
	if !ok {
		return nil
	}
	locks := v.declaredLocks()
	for _, s := range scheduler.Jobs() {
		row := &jobRow{Name: s.Name, Method: s.Method, Fleet: s.Fleet, Running: v.Jobs[s.Name].Running, Next: v.Jobs[s.Name].Next}
		for _, t := range s.Timings {
			row.Timings = append(row.Timings, t.String())
		}
		row.setHistory(s)
		for _, d := range locks {
			if d.Method == s.Method && d.Instance == s.Instance {
				row.Lock = &holding{Name: d.Name}
			}
		}
		rows = append(rows, row)
	}
	return rows
}
