package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/internal/tasks"
)

const (
	purgeBatch = 500
	purgeEvery = time.Hour
)

// Purge deletes the App's records from before the given time, and returns how many.
// If the context's caller has a tenant, it deletes that tenant's alone. Each
// statement deletes at most 500, so writers are not held up.
func (a *Audit) Purge(ctx context.Context, before time.Time) (deleted int64, err error) {
	if before.IsZero() {
		return 0, errors.New("sqlstore: the time to purge before is zero; give that of the oldest record to keep")
	}
	q, err := audit.Query{To: before}.Resolve(ctx)
	if err != nil {
		return 0, err
	}
	err = a.use(ctx, func() error {
		for {
			ids, err := a.search(ctx, q, purgeBatch)
			if err != nil || len(ids) == 0 {
				return err
			}
			from, args := a.withIDs(ids)
			result, err := a.db.Exec(ctx, a.db.Pool, "DELETE"+from, args...)
			if err != nil {
				return err
			}
			n, err := result.RowsAffected()
			if err != nil {
				return err
			}
			deleted, q.Cursor = deleted+n, ids[len(ids)-1]
		}
	})
	return deleted, err
}

// Retain has the App purge records that are older than age, at its start and then
// each hour. Every node may do so. Without it, records are kept for ever.
func (a *Audit) Retain(age time.Duration) weft.Option {
	return func(app *weft.App) error {
		if age < purgeEvery {
			return fmt.Errorf("sqlstore: Retain is given %v; give an hour or more, such as 90*24*time.Hour", age)
		}
		purge := func(ctx context.Context) {
			for again := true; again; again = tasks.Sleep(ctx, purgeEvery) {
				if _, err := a.Purge(ctx, time.Now().Add(-age)); err != nil && ctx.Err() == nil {
					app.Logger().Warn("old audit records were not purged; trying again in an hour", "error", err)
				}
			}
		}
		var group tasks.Group
		start := func(context.Context) error { group.Go(context.Background(), purge); return nil }
		return app.AddHook(context.Background(), weft.Hook{Name: "audit retention", Start: start, Stop: group.Stop})
	}
}
