package riverjob

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riverqueue/river/riverdriver"

	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/job"
)

func (e *engine) inState(state job.State) string {
	const waiting = "state IN ('available', 'scheduled', 'retryable') AND scheduled_at"
	return map[job.State]string{
		job.Ready: waiting + " <= " + e.ago(0), job.Delayed: waiting + " > " + e.ago(0),
		job.Running: "state = 'running'", job.Failed: "state = 'discarded'",
	}[state]
}

func (e *engine) Queues(ctx context.Context) ([]job.Queue, error) {
	age := sqlrun.Pick(e.db.Dialect, "extract(epoch FROM now() - min(scheduled_at))::float8", "", "unixepoch('subsec') - unixepoch(min(scheduled_at), 'subsec')")
	var selects []string
	var params []any
	for _, state := range job.States() {
		selects = append(selects, "SELECT queue, '"+string(state)+"', count(*), "+age+" FROM river_job WHERE "+e.inState(state)+" AND "+e.ownQueues()+" GROUP BY queue")
		params = append(params, e.prefix)
	}
	queues := map[string]job.Queue{}
	err := e.db.Query(ctx, e.db.Pool, strings.Join(selects, " UNION ALL "), params, func(rows *sql.Rows) error {
		var name string
		var state job.State
		var n int64
		var seconds float64
		err := rows.Scan(&name, &state, &n, &seconds)
		q, known := queues[name]
		if !known {
			q = job.Queue{Name: strings.TrimPrefix(name, e.prefix), Jobs: map[job.State]int64{}}
		}
		if q.Jobs[state] = n; state == job.Ready {
			q.Age = time.Duration(seconds * float64(time.Second))
		}
		queues[name] = q
		return err
	})
	return slices.Collect(maps.Values(queues)), err
}

func (e *engine) List(ctx context.Context, queue string, state job.State, limit int) ([]job.Stored, error) {
	order := "scheduled_at, id"
	if state == job.Failed {
		order = "finalized_at DESC, id DESC"
	}
	ids, err := e.ids(ctx, "queue = ? AND "+e.inState(state)+" ORDER BY "+order+" LIMIT ?", e.prefix+queue, limit)
	if err != nil || ids == nil {
		return nil, err
	}
	rows, err := e.driver.GetExecutor().JobGetByIDMany(ctx, &riverdriver.JobGetByIDManyParams{ID: ids})
	jobs := make([]job.Stored, len(ids))
	for _, row := range rows {
		s := job.Stored{Ref: strconv.FormatInt(row.ID, 10), Name: row.Kind, Payload: unquote(row.EncodedArgs), Attempts: row.Attempt, Time: row.ScheduledAt}
		if row.FinalizedAt != nil {
			s.Time = *row.FinalizedAt
		}
		if len(row.Errors) > 0 {
			s.Error = row.Errors[len(row.Errors)-1].Error
		}
		jobs[slices.Index(ids, row.ID)] = s
	}
	return slices.DeleteFunc(jobs, func(s job.Stored) bool { return s.Ref == "" }), err
}

func (e *engine) Retry(ctx context.Context, queue, ref string) (bool, error) {
	return e.changeFailed(ctx, queue, ref, "state = 'available', attempt = 0, finalized_at = NULL, scheduled_at = "+e.ago(0))
}

func (e *engine) Remove(ctx context.Context, queue, ref string) (bool, error) {
	if found, err := e.changeFailed(ctx, queue, ref, "state = 'cancelled', finalized_at = "+e.ago(0)); found || err != nil {
		return found, err
	}
	ids, err := e.ids(ctx, "id = ? AND queue = ? AND finalized_at IS NULL", idOf(ref), e.prefix+queue)
	if err != nil || ids == nil {
		return false, err
	}
	return true, e.cancel(ctx, ids[0])
}

// idOf returns the id in ref. If ref is not a number it returns 0, which no job has.
func idOf(ref string) int64 {
	id, _ := strconv.ParseInt(ref, 10, 64)
	return id
}

func (e *engine) changeFailed(ctx context.Context, queue, ref, set string) (bool, error) {
	result, err := e.db.Exec(ctx, e.db.Pool, "UPDATE river_job SET "+set+" WHERE id = ? AND queue = ? AND state = 'discarded'", idOf(ref), e.prefix+queue)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
