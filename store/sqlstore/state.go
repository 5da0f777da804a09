package sqlstore

import (
	"context"
	"database/sql"
	"time"

	"github.com/weft/weft/internal/batch"
	"github.com/weft/weft/internal/sqlstate"
	"github.com/weft/weft/limit"
)

// state is what one concern keeps in weft_state. It is a [limit.Charger], a [dedupe.Store] and a [fleet.Store].
type state struct {
	queue     *batch.Queue[change, struct{}]
	app, kind string
}

type change struct {
	sqlstate.Change
	size int
}

// send applies the changes of all concerns together.
func (r *reserved) send(ctx context.Context, requests []*batch.Request[change, struct{}]) {
	changes := make([]*sqlstate.Change, len(requests))
	for i, q := range requests {
		changes[i] = &q.Question.Change
	}
	all := sqlstate.NewBatch(r.db, r.writer, changes)
	err := r.use(ctx, func(ctx context.Context, conn *sql.Conn) error { return all.Run(ctx, conn) })
	for _, q := range requests {
		if !q.Question.Done {
			q.Err = err
		}
	}
}

func (s state) Swap(_ context.Context, name, old, next string, ttl time.Duration) (found string, _ error) {
	if _, err := s.queue.Ask(change{sqlstate.Swap(sqlstate.KeyOf(s.app, s.kind, name), old, next, ttl, &found), max(len(old), len(next))}); err != nil {
		return "", err
	}
	return found, nil
}

func (s state) Take(ctx context.Context, name string, count int, per time.Duration) (limit.Decision, error) {
	return s.Charge(ctx, name, limit.Charge{Cost: 1, Count: count}, per)
}

func (s state) Charge(_ context.Context, name string, c limit.Charge, per time.Duration) (d limit.Decision, err error) {
	_, err = s.queue.Ask(change{Change: sqlstate.Change{
		Key: sqlstate.KeyOf(s.app, s.kind, name),
		Apply: func(window []byte, now time.Time) (next []byte, _ time.Duration, _ bool) {
			d, next = c.Apply(window, now, per)
			return next, per, d.Allowed
		},
	}})
	return d, err
}
