package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers"
)

// A rig holds what a case has set up, until the case is over.
type rig struct{ closers []func() error }

func (r *rig) onClose(closer func() error) { r.closers = append(r.closers, closer) }

func (r *rig) close() (err error) {
	for _, closer := range slices.Backward(r.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// start runs an App with the given values woven into it.
func (r *rig) start(store weft.Option, weavers ...func(*weft.App, ...weft.WeaveOption) error) error {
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

// redis starts a Redis for the case.
func (r *rig) redis() (*servers.Redis, error) {
	server, err := servers.StartRedis()
	if err == nil {
		r.onClose(server.Close)
	}
	return server, err
}

// postgres starts a PostgreSQL for the case, and returns an empty database. It
// does not wait for the disk, which would hide what weft adds to a commit.
func (r *rig) postgres() (*sql.DB, error) {
	server, err := servers.Start(servers.Postgres, servers.Options{})
	if err != nil {
		return nil, err
	}
	r.onClose(server.Close)
	db, err := server.NewDatabase()
	if err != nil {
		return nil, err
	}
	r.onClose(db.Close)
	return db.DB, nil
}

func wrongResult(id int64, err error) error {
	return errors.Join(fmt.Errorf("wrong result for %d", id), err)
}
