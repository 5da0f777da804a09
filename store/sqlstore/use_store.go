package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/internal/batch"
	"github.com/weft/weft/internal/sqlstate"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
)

// senders is for each queue, as there is one connection.
const senders = 1

type store struct {
	*locks
	log    *evictionLog
	purger tasks.Group
}

func (s *store) install(app *weft.App, settings settings) error {
	limits, limitErr := newState(app, s.reserved, "limit")
	records, dedupeErr := newState(app, s.reserved, "dedupe")
	values, fleetErr := newState(app, s.reserved, "fleet")
	var logErr, lockErr error
	s.log.queue, logErr = batch.New(app, senders, s.db.Timeout, noticeSize, s.log.send)
	s.queue, lockErr = batch.New(app, senders, s.db.Timeout, func(**lockRequest) int { return 0 }, s.send)
	if err := errors.Join(limitErr, dedupeErr, fleetErr, logErr, lockErr); err != nil {
		return err
	}
	s.purger.Go(context.Background(), s.purge)
	return weft.Options(
		cache.UseLog(s.log, settings.cache),
		limit.UseStore(limits, settings.limit),
		dedupe.UseStore(records),
		fleet.UseStore(values),
		lock.UseStore(s.locks),
	)(app)
}

// sweepEvery is also the least time for which an eviction is kept.
const sweepEvery = 10 * time.Second

// purge ignores errors: the rows that it leaves count for nothing, and others report an outage.
func (s *store) purge(ctx context.Context) {
	for tasks.Sleep(ctx, sweepEvery) {
		for more := true; more; {
			more = false
			_ = s.reserved.use(ctx, func(ctx context.Context, conn *sql.Conn) (err error) {
				more, err = sqlstate.Purge(ctx, s.db, conn)
				return err
			})
		}
		_ = s.reserved.use(ctx, s.log.purge)
		if s.seen.Load() != nil && !s.zoneStated { // a zone is stated for Java peers
			_ = s.onRows(ctx, func(ctx context.Context, r lockRows) error { return r.purge(ctx) })
		}
	}
}

func (s *store) stop(ctx context.Context) error {
	return errors.Join(s.purger.Stop(ctx), s.reserved.close(ctx))
}
