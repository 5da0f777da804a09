package main

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"golang.org/x/sync/errgroup"

	"github.com/weft/weft"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/riverjob"
	"github.com/weft/weft/pgxsource"
	"github.com/weft/weft/store/memstore"
)

const jobWorkers = 100

func jobCases() []benchCase {
	return []benchCase{{name: "job-run", peer: "River, InsertTx for each", goal: 1, stretch: 10, spread: true, ours: wovenJobs, theirs: plainJobs}}
}

type courier struct {
	weft   courierWeft
	worked atomic.Int64
}

//weft:tx
func (c *courier) doOrder(ctx context.Context, ref string, account int64) error {
	return c.Deliver(ctx, ref, account)
}

//weft:job name=deliver
func (c *courier) doDeliver(_ context.Context, ref string, account int64) error {
	c.worked.Add(1)
	return nil
}

// jobs enqueues each in a transaction of its own, and ends when all have been worked.
func jobs(worked *atomic.Int64, enqueue func(ctx context.Context, ref string, account int64) error) work {
	return func(ctx context.Context, n int) error {
		want := worked.Load() + int64(n)
		var callers errgroup.Group
		for i := range writeCallers {
			callers.Go(func() error {
				for range laps(ctx, (n+i)/writeCallers) {
					if err := enqueue(ctx, "5f2b8c1e9a7d4e30", 7); err != nil {
						return err
					}
				}
				return nil
			})
		}
		err := callers.Wait()
		for ; err == nil && worked.Load() < want; err = ctx.Err() {
			time.Sleep(time.Millisecond)
		}
		return err
	}
}

func jobPool(r *rig) (*pgxpool.Pool, error) {
	if _, _, _, err := writeDB(r); err != nil {
		return nil, err
	}
	return r.pgxPool(writeCallers + 4)
}

func wovenJobs(r *rig) (work, error) {
	pool, err := jobPool(r)
	if err != nil {
		return nil, err
	}
	c := &courier{}
	options := weft.Options(memstore.Use(), riverjob.Use(riverjob.Config{Pool: pool}), job.WithQueue(job.DefaultQueue, jobWorkers))
	return jobs(&c.worked, c.Order), r.start(options, func(app *weft.App, _ ...weft.WeaveOption) error {
		_, err := pgxsource.New(app, pgxsource.Source{Name: "primary", Pool: pool}) //weftvet:ignore // the transactions hold only their jobs
		return err
	}, c.weave)
}

func plainJobs(r *rig) (work, error) {
	pool, err := jobPool(r)
	if err != nil {
		return nil, err
	}
	var worked atomic.Int64
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[confirmation]) error {
		worked.Add(1)
		return nil
	}))
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: jobWorkers}}, Workers: workers,
		FetchCooldown: 2 * time.Millisecond, FetchPollInterval: 100 * time.Millisecond, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	r.onClose(func() error { return client.Stop(context.Background()) })
	return jobs(&worked, func(ctx context.Context, ref string, account int64) error {
		return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			_, err := client.InsertTx(ctx, tx, confirmation{ref, account}, nil)
			return err
		})
	}), client.Start(context.Background())
}
