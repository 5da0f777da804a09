package riverjob

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/job"
)

// fetchCooldown is short, since a queue runs no more jobs in that time than it has workers.
const fetchCooldown = 2 * time.Millisecond

func (e *engine) newClient(queues map[string]river.QueueConfig, workers *river.Workers) (*river.Client[*sql.Tx], error) {
	return river.NewClient(e.driver, &river.Config{
		Queues: queues, Workers: workers, Logger: slog.New(warnings{e.app.Logger().Handler()}),
		Hooks:               []rivertype.Hook{river.HookInsertBeginFunc(setUniqueKey)},
		FetchOnlyKnownKinds: true, SkipUnknownJobCheck: true, FetchCooldown: fetchCooldown,
		SkipJobKindValidation: true, //nolint:staticcheck // River's rule for kinds is narrower than that for jobs' names
		JobTimeout:            -1, DiscardedJobRetentionPeriod: -1,
	})
}

// warnings leaves out River's notes on each attempt, which weft logs without secrets.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

func (e *engine) Work(plan job.Plan) (func(context.Context) error, error) {
	w := &worker{engine: e, plan: plan, leases: leases{engine: e, held: map[*rivertype.JobRow]lease{}}}
	queues, workers := map[string]river.QueueConfig{}, river.NewWorkers()
	for name, n := range plan.Queues {
		queues[e.prefix+name] = river.QueueConfig{MaxWorkers: n}
	}
	for _, name := range plan.Names {
		river.AddWorkerArgs(workers, args{kind: name}, w)
	}
	client, err := e.newClient(queues, workers)
	if err != nil {
		return nil, err
	}
	// River keeps the context of its start, so that has a deadline only until then.
	ctx, cancel := context.WithCancel(context.Background())
	late := time.AfterFunc(timeout, cancel)
	if err := client.Start(ctx); !late.Stop() || err != nil {
		cancel()
		return nil, errors.Join(err, ctx.Err())
	}
	e.client.Store(client)
	var upkeep tasks.Group
	upkeep.Go(ctx, w.leases.keep)
	upkeep.Go(ctx, e.sweep)
	return func(ctx context.Context) error {
		defer cancel()
		return errors.Join(client.Stop(ctx), upkeep.Stop(ctx))
	}, nil
}

type worker struct {
	river.WorkerDefaults[args]
	engine *engine
	plan   job.Plan
	leases leases
}

func (w *worker) Work(ctx context.Context, j *river.Job[args]) error {
	ctx, release := w.leases.hold(ctx, j.JobRow)
	defer release()
	if w.engine.releaseKey(ctx, j.JobRow) != nil {
		return river.JobSnooze(time.Second)
	}
	// River decides by this row what becomes of an error, and when.
	switch result := w.plan.Run(ctx, j.Kind, j.Args.payload, j.Attempt); result.Next {
	case job.Finish:
		return nil
	case job.Postpone:
		return river.JobSnooze(result.After)
	case job.Repeat:
		j.MaxAttempts, j.ScheduledAt = j.Attempt+1, time.Now().Add(result.After)
		return errors.New(result.Error)
	default:
		j.MaxAttempts = j.Attempt
		return errors.New(result.Error)
	}
}

// NextRetry is never in the past, or River would choose its own.
func (w *worker) NextRetry(j *river.Job[args]) time.Time {
	return time.Now().Add(max(time.Until(j.ScheduledAt), 10*time.Millisecond))
}
