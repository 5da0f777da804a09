package sqlstore

import (
	"context"
	"database/sql"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/batch"
	"github.com/weft/weft/internal/sqlstate"
	"github.com/weft/weft/limit"
)

const (
	// A larger value travels alone, so that it holds up no batch.
	maxBatched = 16 << 10
	// largeWait is in addition to the timeout, which even a healthy database would exceed if many large values wait.
	largeWait = 30 * time.Second
)

// state is what one concern keeps in weft_state. It is a [limit.Charger], a [dedupe.Store] and a [fleet.Store].
type state struct {
	*reserved
	app, kind string
	queue     *batch.Queue[change, bool] // answers whether the value is too large
	large     chan struct{}              // held while one such is on its way
}

type change struct {
	sqlstate.Change
	size int
}

func newState(app *weft.App, r *reserved, kind string) (s *state, err error) {
	s = &state{reserved: r, app: app.Name(), kind: kind, large: make(chan struct{}, 1)}
	s.queue, err = batch.New(app, senders, r.db.Timeout, func(c *change) int { return c.size }, s.send)
	return s, err
}

func (s *state) send(ctx context.Context, requests []*batch.Request[change, bool]) {
	changes := make([]*sqlstate.Change, len(requests))
	for i, q := range requests {
		changes[i] = &q.Question.Change
	}
	err := s.apply(ctx, maxBatched, changes...)
	for _, q := range requests {
		if q.Answer = q.Question.TooLarge; !q.Question.Done && !q.Answer {
			q.Err = err
		}
	}
}

func (s *state) apply(ctx context.Context, maxValue int, changes ...*sqlstate.Change) error {
	all := sqlstate.NewBatch(s.db, s.writer, changes)
	all.MaxValue = maxValue
	return s.use(ctx, func(ctx context.Context, conn *sql.Conn) error {
		if err := s.replan(ctx, conn); err != nil {
			return err
		}
		return all.Run(ctx, conn)
	})
}

func (s *state) Swap(ctx context.Context, name, old, next string, ttl time.Duration) (found string, err error) {
	c := change{sqlstate.Swap(sqlstate.KeyOf(s.app, s.kind, name), old, next, ttl, &found), max(len(old), len(next))}
	tooLarge := c.size > maxBatched
	if !tooLarge {
		tooLarge, err = s.queue.Ask(c)
	}
	if tooLarge {
		select {
		case s.large <- struct{}{}:
			defer func() { <-s.large }()
			err = s.apply(context.WithoutCancel(ctx), 0, &c.Change)
		case <-time.After(largeWait):
			err = batch.ErrBacklog
		}
	}
	if err != nil {
		return "", err
	}
	return found, nil
}

func (s *state) Take(ctx context.Context, name string, count int, per time.Duration) (limit.Decision, error) {
	return s.Charge(ctx, name, limit.Charge{Cost: 1, Count: count}, per)
}

func (s *state) Charge(_ context.Context, name string, c limit.Charge, per time.Duration) (d limit.Decision, err error) {
	_, err = s.queue.Ask(change{Change: sqlstate.Change{
		Key: sqlstate.KeyOf(s.app, s.kind, name),
		Apply: func(window []byte, now time.Time) (next []byte, _ time.Duration, _ bool) {
			d, next = c.Apply(window, now, per)
			return next, per, d.Allowed
		},
	}})
	return d, err
}
