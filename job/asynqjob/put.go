package asynqjob

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/hibiken/asynq"
	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/job"
)

const (
	keyHeader = "weft-key"
	// keptIDs is how long asynq remembers a job that has succeeded, and so refuses a duplicate.
	keptIDs = time.Hour
	// noTimeout turns asynq's timeout off, and weft applies its own. asynq would start another
	// attempt while a late one is still running.
	noTimeout   = 100 * 365 * 24 * time.Hour
	maxParallel = 8
)

func (e *engine) Put(ctx context.Context, messages []job.Message) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for _, m := range messages {
		group.Go(func() error {
			if m.Key != "" {
				return e.putUnique(ctx, m)
			}
			_, err := e.enqueue(ctx, m)
			return err
		})
	}
	return group.Wait()
}

// enqueue reports false for a job that asynq has already.
func (e *engine) enqueue(ctx context.Context, m job.Message) (bool, error) {
	task := asynq.NewTask(m.Name, m.Payload)
	if m.Key != "" {
		task = asynq.NewTaskWithHeaders(m.Name, m.Payload, map[string]string{keyHeader: m.Key})
	}
	options := []asynq.Option{asynq.TaskID(m.ID), asynq.Queue(e.prefix + m.Queue), asynq.MaxRetry(math.MaxInt32), asynq.Timeout(noTimeout), asynq.Retention(keptIDs)}
	if !m.Due.IsZero() {
		options = append(options, asynq.ProcessAt(notBefore(m.Due)))
	}
	_, err := e.client.EnqueueContext(ctx, task, options...)
	if errors.Is(err, asynq.ErrTaskIDConflict) {
		return false, nil
	}
	return true, err
}

// notBefore rounds up, since asynq drops the fraction of a second.
func notBefore(t time.Time) time.Time { return t.Add(time.Second - 1).Truncate(time.Second) }
