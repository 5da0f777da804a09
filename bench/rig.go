package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers"
)

// A rig holds what a case has set up, until the case is over. The two sides
// share its servers.
type rig struct {
	closers     []func() error
	redisServer *servers.Redis
	db          *servers.Database
}

func (r *rig) onClose(closer func() error) { r.closers = append(r.closers, closer) }

func (r *rig) close() (err error) {
	for _, closer := range slices.Backward(r.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// A weaver sets something up in an App, as a generated weave does.
type weaver func(*weft.App, ...weft.WeaveOption) error

// start runs an App with the given values woven into it.
func (r *rig) start(store weft.Option, weavers ...weaver) error {
	app, err := weft.New("bench", store)
	if err != nil {
		return err
	}
	r.onClose(func() error { return app.Stop(context.Background()) })
	for _, weave := range weavers {
		if err := weave(app); err != nil {
			return err
		}
	}
	return app.Start(context.Background())
}

// redis returns the case's Redis.
func (r *rig) redis() (_ *servers.Redis, err error) {
	if r.redisServer == nil {
		if r.redisServer, err = servers.StartRedis(); err == nil {
			r.onClose(r.redisServer.Close)
		}
	}
	return r.redisServer, err
}

// goRedis returns the client that the peers use.
func (r *rig) goRedis() (*redis.Client, error) {
	server, err := r.redis()
	if err != nil {
		return nil, err
	}
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	r.onClose(client.Close)
	return client, nil
}

// pipelined is that client as an expert sets it up for many callers.
func (r *rig) pipelined() (*redis.AutoPipeliner, error) {
	client, err := r.goRedis()
	if err != nil {
		return nil, err
	}
	return client.AutoPipeline()
}

// database returns the case's, which setUp fills the first time.
func (r *rig) database(kind servers.Kind, options servers.Options, setUp func(*sql.DB) error) (*sql.DB, error) {
	if r.db != nil {
		return r.db.DB, nil
	}
	server, err := servers.Start(kind, options)
	if err != nil {
		return nil, err
	}
	r.onClose(server.Close)
	db, err := server.NewDatabase()
	if err != nil {
		return nil, err
	}
	r.onClose(db.Close)
	r.db = db
	return db.DB, setUp(db.DB)
}

// pgxPool connects to the case's database.
func (r *rig) pgxPool(size int) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(r.db.DSN)
	if err != nil {
		return nil, err
	}
	config.MaxConns = int32(size)
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err == nil {
		r.onClose(func() error { pool.Close(); return nil })
	}
	return pool, err
}

func wrongResult(id int64, err error) error {
	return errors.Join(fmt.Errorf("wrong result for %d", id), err)
}
