package asynqjob

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/job"
)

// A verdict is a [job.Result] as an error for asynq.
type verdict struct{ job.Result }

func (v *verdict) Error() string { return v.Result.Error }

func (v *verdict) Is(target error) bool { return v.Next == job.GiveUp && target == asynq.SkipRetry }

func retryDelay(_ int, err error, _ *asynq.Task) time.Duration {
	if v, ok := errors.AsType[*verdict](err); ok && v.After > 0 {
		return time.Until(notBefore(time.Now().Add(v.After)))
	}
	return 0
}

func counts(err error) bool {
	v, ok := errors.AsType[*verdict](err)
	return !ok || v.Next != job.Postpone
}

// Work has a server for each queue, since that is what asynq bounds.
func (e *engine) Work(plan job.Plan) (func(context.Context) error, error) {
	var servers []*asynq.Server
	var upkeep tasks.Group
	stop := func(ctx context.Context) error {
		var stopping tasks.Group
		for _, server := range servers {
			stopping.Go(ctx, func(context.Context) { server.Shutdown() })
		}
		return errors.Join(stopping.Drain(ctx), upkeep.Stop(ctx))
	}
	handler := asynq.HandlerFunc(func(ctx context.Context, task *asynq.Task) error { return e.handle(ctx, plan, task) })
	for name, n := range plan.Queues {
		server := asynq.NewServerFromRedisClient(e.redis, asynq.Config{
			Concurrency: n, Queues: map[string]int{e.prefix + name: 1}, RetryDelayFunc: retryDelay, IsFailure: counts,
			TaskCheckInterval: 200 * time.Millisecond, DelayedTaskCheckInterval: time.Second, ShutdownTimeout: noTimeout,
			JanitorInterval: time.Second, JanitorBatchSize: 5000, Logger: logger{e.app.Logger()}, LogLevel: asynq.ErrorLevel,
		})
		if err := server.Start(handler); err != nil {
			return nil, errors.Join(err, stop(context.Background()))
		}
		servers = append(servers, server)
		upkeep.Go(context.Background(), func(ctx context.Context) { e.hurryRecovery(ctx, e.prefix+name) })
	}
	return stop, nil
}

// hurryRecovery backdates the leases that have run out. asynq looks for them once a minute, and
// skips those that ended in the last 30 seconds, which could take more than two minutes in all.
func (e *engine) hurryRecovery(ctx context.Context, queue string) {
	const grace = 10 * time.Second // for clocks that differ
	leases := "asynq:{" + queue + "}:lease"
	for tasks.Sleep(ctx, grace/2) {
		ended := e.redis.ZRangeByScore(ctx, leases, &redis.ZRangeBy{Min: "(0", Max: fmt.Sprint(time.Now().Add(-grace).Unix())}).Val()
		for _, id := range ended {
			e.redis.ZAddXX(ctx, leases, redis.Z{Member: id})
		}
	}
}

func (e *engine) handle(ctx context.Context, plan job.Plan, task *asynq.Task) error {
	id, _ := asynq.GetTaskID(ctx)
	retried, _ := asynq.GetRetryCount(ctx)
	key, live := task.Headers()[keyHeader], true
	var notes notes
	var err error
	if retried > 0 {
		notes, err = e.notesOn(ctx, id)
	}
	if key != "" && err == nil {
		live, err = e.release(ctx, key, id)
	}
	switch {
	case err != nil:
		return &verdict{job.Result{Next: job.Postpone, After: time.Second, Error: err.Error()}}
	case !live || notes.removed:
		return asynq.RevokeTask
	}
	result := plan.Run(ctx, task.Type(), task.Payload(), retried-notes.uncounted+1)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if result.Next == job.Finish {
		if key != "" {
			e.redis.HDel(ctx, e.name("key", key), id) // if it stays, it only takes room
		}
		return nil
	}
	if notes, _ = e.notesOn(ctx, id); notes.removed {
		return asynq.RevokeTask
	}
	return &verdict{result}
}

// notes are what an operator has done to a job.
type notes struct {
	removed   bool
	uncounted int // the attempts before it was retried by hand
}

func (e *engine) notesOn(ctx context.Context, id string) (notes, error) {
	all, err := e.redis.HGetAll(ctx, e.name("notes", id)).Result()
	uncounted, _ := strconv.Atoi(all["uncounted"])
	return notes{removed: all["removed"] != "", uncounted: uncounted}, err
}

func (e *engine) note(ctx context.Context, id, field string, value int) error {
	const kept = 90 * 24 * time.Hour // as long as asynq keeps a failed task
	_, err := e.redis.TxPipelined(ctx, func(p redis.Pipeliner) error {
		p.HSet(ctx, e.name("notes", id), field, value)
		p.Expire(ctx, e.name("notes", id), kept)
		return nil
	})
	return err
}

// A logger takes asynq's errors.
type logger struct{ to *slog.Logger }

func (logger) Debug(...any) {}
func (logger) Info(...any)  {}
func (logger) Warn(...any)  {}

func (l logger) Error(args ...any) {
	l.to.Warn("weft: asynq reported an error", "error", fmt.Sprint(args...))
}
func (l logger) Fatal(args ...any) { l.Error(args...) }
