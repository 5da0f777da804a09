package riverjob

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/internal/tasks"
)

// River knows a dead node's jobs only by how long they have run. So each node keeps moving the
// attempted_at of its own, and any node makes those ready whose time has stopped.

const (
	renewals   = 6 // in each lease
	keptStamps = 7 * 24 * time.Hour
)

type leases struct {
	engine *engine

	mu   sync.Mutex
	held map[*rivertype.JobRow]lease
}

// A lease ends its job's context shortly before another node may take the job.
type lease struct {
	expiry *time.Timer
	cancel context.CancelFunc
}

func (l *leases) term() time.Duration { return l.engine.config.Lease / renewals * (renewals - 1) }

func (l *leases) hold(ctx context.Context, row *rivertype.JobRow) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	expiry := time.AfterFunc(l.term(), cancel)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held[row] = lease{expiry, cancel}
	return ctx, func() {
		expiry.Stop()
		cancel()
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.held, row)
	}
}

func (l *leases) keep(ctx context.Context) {
	for tasks.Sleep(ctx, l.engine.config.Lease/renewals) {
		l.mu.Lock()
		held := maps.Clone(l.held)
		l.mu.Unlock()
		for rows := range slices.Chunk(slices.Collect(maps.Keys(held)), 1000) {
			began := time.Now()
			attempts, err := l.renew(ctx, rows)
			if err != nil {
				l.engine.warn(ctx, "weft: the leases of running jobs were not renewed", err)
				break
			}
			for _, row := range rows {
				if attempts[row.ID] == row.Attempt {
					held[row].expiry.Reset(l.term() - time.Since(began))
				} else if attempts[row.ID] != 0 {
					held[row].cancel()
				}
			}
		}
	}
}

// renew returns the present attempt of each job that is still running.
func (l *leases) renew(ctx context.Context, rows []*rivertype.JobRow) (map[int64]int, error) {
	e, attempts, ids := l.engine, map[int64]int{}, make([]string, len(rows))
	for i, row := range rows {
		ids[i] = fmt.Sprint(row.ID)
	}
	// Rows that River is completing are skipped, since it locks them in another order.
	statement := "UPDATE river_job SET attempted_at = " + e.ago(0) + " WHERE id IN (SELECT id FROM river_job WHERE state = 'running' AND id IN (" +
		strings.Join(ids, ",") + ")" + sqlrun.Pick(e.db.Dialect, " FOR UPDATE SKIP LOCKED", "", "") + ") RETURNING id, attempt"
	err := e.db.Query(ctx, e.db.Pool, statement, nil, func(rows *sql.Rows) error {
		var id int64
		var attempt int
		err := rows.Scan(&id, &attempt)
		attempts[id] = attempt
		return err
	})
	return attempts, err
}

// sweep frees the jobs of dead nodes, and deletes old stamps.
func (e *engine) sweep(ctx context.Context) {
	const cancelled = "metadata ->> 'cancel_attempted_at' IS NOT NULL"
	for more := true; more; more = tasks.Sleep(ctx, e.config.Lease/renewals) {
		abandoned := " WHERE state = 'running' AND attempted_at < " + e.ago(e.config.Lease) + " AND " + e.ownQueues()
		ids, err := e.ids(ctx, strings.TrimPrefix(abandoned, " WHERE ")+" LIMIT 1", e.prefix)
		if err == nil && ids != nil {
			_, err = e.db.Exec(ctx, e.db.Pool, "UPDATE river_job SET state = 'cancelled', finalized_at = "+e.ago(0)+abandoned+" AND "+cancelled, e.prefix)
			if err == nil {
				_, err = e.db.Exec(ctx, e.db.Pool, "UPDATE river_job SET state = 'available'"+abandoned, e.prefix)
			}
		}
		if err == nil {
			_, err = e.db.Exec(ctx, e.db.Pool, "DELETE FROM weft_job_key WHERE stamp < ?", time.Now().Add(-keptStamps).UnixNano())
		}
		if err != nil {
			e.warn(ctx, "weft: cannot look for the jobs of dead nodes", err)
		}
	}
}

func (e *engine) warn(ctx context.Context, message string, err error) {
	if ctx.Err() == nil {
		e.app.Logger().WarnContext(ctx, message, "error", err)
	}
}
