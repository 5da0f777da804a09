// Package asynqjob keeps an App's jobs in Redis, with asynq. It is for services on MySQL, where
// River does not run.
//
//	app, err := weft.New("shop", store, asynqjob.Use(asynqjob.Config{URL: "redis://localhost:6379"}))
//
// Each job is an asynq task. Its type is the job's name, and its queue is the App's name and the
// job's queue, as in "shop:default". Jobs are as durable as that Redis, so turn on its append-only file.
//
// Its tests need real servers, so they are in the module integration: see queues there.
package asynqjob

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/weft/weft"
	"github.com/weft/weft/job"
)

// Config says where the jobs are.
type Config struct {
	// URL is as redis://user:password@host:6379/0, or rediss:// for TLS.
	URL string
	// Client takes the place of URL, as for Sentinel or a Cluster. weft does not close it.
	Client redis.UniversalClient
}

// Use gives the App its engine for jobs.
func Use(config Config) weft.Option {
	return func(app *weft.App) error {
		e, err := New(app, config)
		if err != nil {
			return err
		}
		return job.UseEngine(e)(app)
	}
}

type engine struct {
	app       *weft.App
	redis     redis.UniversalClient
	owned     bool
	client    *asynq.Client
	inspector *asynq.Inspector
	prefix    string // of the App's queues
}

// New returns the engine that [Use] installs. It makes no connection.
func New(app *weft.App, config Config) (job.Engine, error) {
	e := &engine{app: app, redis: config.Client, owned: config.Client == nil, prefix: app.Name() + ":"}
	if e.owned == (config.URL == "") {
		return nil, errors.New("asynqjob: set either URL or Client")
	}
	if e.owned {
		options, err := redis.ParseURL(strings.TrimSpace(config.URL))
		if err != nil { // which may hold the password
			return nil, errors.New("asynqjob: the URL is not valid; write it as redis://user:password@host:6379/0, with special characters as %XX")
		}
		options.ContextTimeoutEnabled = true
		e.redis = redis.NewClient(options)
	}
	e.client, e.inspector = asynq.NewClientFromRedisClient(e.redis), asynq.NewInspectorFromRedisClient(e.redis)
	return e, nil
}

func (e *engine) Start(ctx context.Context) error {
	if err := e.redis.Ping(ctx).Err(); err != nil {
		if _, answered := errors.AsType[redis.Error](err); answered && !redis.HasErrorPrefix(err, "LOADING") {
			return fmt.Errorf("asynqjob: %w", err)
		}
		return weft.Wrap(weft.Unavailable, "", fmt.Errorf("asynqjob: %w", err))
	}
	memory := e.redis.Info(ctx, "memory").Val() // some providers forbid it
	if strings.Contains(memory, "\nmaxmemory_policy:allkeys") && !strings.Contains(memory, "\nmaxmemory:0\r") {
		return errors.New("asynqjob: this Redis evicts any key when it is full, and so would lose jobs; set maxmemory-policy to noeviction")
	}
	return nil
}

func (e *engine) Close() error {
	if e.owned {
		return e.redis.Close()
	}
	return nil
}

// name returns the name of one of weft's own keys in Redis.
func (e *engine) name(kind, id string) string { return e.prefix + "weft:job1:" + kind + ":" + id }
