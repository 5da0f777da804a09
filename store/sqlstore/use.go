package sqlstore

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/limit"
)

// An Option changes a default of [Use]. Each [LockOption] is one.
type Option interface{ apply(*settings) }

type settings struct {
	cache driver.Bounds
	limit limit.Bounds
	locks []LockOption
}

type option func(*settings)

func (o option) apply(s *settings)     { o(s) }
func (o LockOption) apply(s *settings) { s.locks = append(s.locks, o) }

// CacheBytes bounds the memory that all caches take together on each node. The default is 256 MiB.
func CacheBytes(bytes int64) Option { return option(func(s *settings) { s.cache.MaxBytes = bytes }) }

// LimitKeys bounds how many clients and keys each node remembers for all limits together, to refuse
// them by itself and to go on while the database is down. The default is 262,144.
func LimitKeys(n int) Option { return option(func(s *settings) { s.limit.MaxKeys = n }) }

// Use makes the database the App's store, so that the directives are right across all nodes of
// a service that has no Redis. Cached values stay in each node's memory, and only evictions are shared.
//
// [weft.New] sets up the tables. It fails if the database refuses that, and goes on if it is down.
// The store keeps one of the pool's connections until [weft.App.Stop], and raises the pool's limit
// by one for that time. On SQLite it uses a file of its own, whose name is the database's and "-weft".
func Use(c Config, options ...Option) weft.Option {
	var s settings
	for _, o := range options {
		o.apply(&s)
	}
	return weft.GeneralStore(func(app *weft.App) error {
		ctx := context.Background()
		d, err := c.database(defaultLockTimeout)
		if err != nil {
			return err
		}
		l, err := newLocks(d, s.locks)
		if err == nil && d.dialect == sqlite {
			l.db.Pool, err = d.openOwnFile(ctx)
		}
		if err != nil {
			return err
		}
		store := &store{locks: l.of(app)}
		l.reserved = &reserved{database: l.database, writer: rand.Uint32(), setUp: store.setUp, turn: make(chan struct{}, 1)}
		store.log = newEvictionLog(l.reserved, app.Name())
		if err := app.AddHook(ctx, weft.Hook{Name: "sqlstore", Stop: store.stop}); err != nil {
			return errors.Join(err, store.stop(ctx))
		}
		if err := store.check(ctx); err != nil {
			return err
		}
		return store.install(app, s)
	})
}

// Schema returns the statements that set up the tables of [Use], for those who migrate by hand.
// They are safe to repeat.
func Schema(d dialect.Dialect, options ...LockOption) (string, error) {
	script, err := LockSchema(d, options...)
	if err != nil {
		return "", err
	}
	return script + "\n" + evictionTable.Script(d), nil
}
