package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/fleet"
	"github.com/weft/weft/internal/batch"
	"github.com/weft/weft/internal/sqlstate"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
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
			l.db.Pool, err = d.sibling(ctx)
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

// senders is for each queue, as there is one connection.
const senders = 1

type store struct {
	*locks
	log    *evictionLog
	purger tasks.Group
}

func (s *store) install(app *weft.App, settings settings) error {
	limits, limitErr := newState(app, s.reserved, "limit")
	records, dedupeErr := newState(app, s.reserved, "dedupe")
	values, fleetErr := newState(app, s.reserved, "fleet")
	var logErr, lockErr error
	s.log.queue, logErr = batch.New(app, senders, s.db.Timeout, noticeSize, s.log.send)
	s.queue, lockErr = batch.New(app, senders, s.db.Timeout, func(**lockRequest) int { return 0 }, s.send)
	if err := errors.Join(limitErr, dedupeErr, fleetErr, logErr, lockErr); err != nil {
		return err
	}
	s.purger.Go(context.Background(), s.purge)
	return weft.Options(
		cache.UseLog(s.log, settings.cache),
		limit.UseStore(limits, settings.limit),
		dedupe.UseStore(records),
		fleet.UseStore(values),
		lock.UseStore(s.locks),
	)(app)
}

// sweepEvery is also the least time for which an eviction is kept.
const sweepEvery = 10 * time.Second

// purge ignores errors: the rows that it leaves count for nothing, and others report an outage.
func (s *store) purge(ctx context.Context) {
	for tasks.Sleep(ctx, sweepEvery) {
		for more := true; more; {
			more = false
			_ = s.reserved.use(ctx, func(ctx context.Context, conn *sql.Conn) (err error) {
				more, err = sqlstate.Purge(ctx, s.db, conn)
				return err
			})
		}
		_ = s.reserved.use(ctx, s.log.purge)
		if s.seen.Load() != nil && !s.zoneStated { // a zone is stated for Java peers
			_ = s.onRows(ctx, func(ctx context.Context, r lockRows) error { return r.purge(ctx) })
		}
	}
}

func (s *store) stop(ctx context.Context) error {
	return errors.Join(s.purger.Stop(ctx), s.reserved.close(ctx))
}
