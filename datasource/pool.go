package datasource

import (
	"context"
	"database/sql"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/vary"
)

const (
	probeEvery   = time.Second
	probeTimeout = 2 * time.Second
)

// A pool is one sql.DB and what is known of its health. Only replicas are
// probed, since nothing can stand in for a primary.
type pool struct {
	db     *sql.DB
	native native.Pool // or nil
	logger *slog.Logger
	ends   *ends
	down   atomic.Bool
	retire context.CancelFunc // ends the probing

	table *receipt.Table // nil for a replica, and with NoReceipts

	driver    dialect.Dialect // as its package's name tells, or zero
	pgx       bool            // its driver is known to be that, and so needs less care
	notSQLite atomic.Bool
}

func (db *DB) newPool(s Source, table *receipt.Table) *pool {
	ctx, cancel := context.WithCancel(context.Background())
	p := &pool{db: s.DB, table: table, ends: &db.ends, logger: db.logger.With("datasource", s.Name), retire: cancel}
	if driver := reflect.ValueOf(s.DB.Driver()); driver.Kind() == reflect.Pointer {
		switch path := driver.Type().Elem().PkgPath(); {
		case strings.Contains(path, "jackc/pgx"):
			p.pgx = true
		case strings.Contains(path, "go-sql-driver/mysql"):
			p.driver = dialect.MySQL
		case strings.Contains(path, "sqlite"):
			p.driver = dialect.SQLite
		}
	}
	p.native, _ = s.DB.Driver().(native.Pool)
	p.pgx = p.pgx || p.native != nil
	p.notSQLite.Store(p.pgx)
	if s.ReplicaOf != "" {
		db.monitors.Go(ctx, p.monitor)
	}
	return p
}

func (p *pool) stats() sql.DBStats {
	if p.native != nil {
		return p.native.Stats()
	}
	return p.db.Stats()
}

// shed follows a primary's refusal to write. See [sqlrun.Shed].
func (p *pool) shed(ctx context.Context) {
	if p.native != nil {
		p.native.Reset()
	} else {
		sqlrun.Shed(ctx, p.db)
	}
}

// dialect returns zero if it is unknown.
func (p *pool) dialect() dialect.Dialect {
	if p.driver == 0 && p.table != nil {
		return p.table.Dialect()
	}
	return p.driver
}

// resendsSafely reports whether the driver calls a connection bad only before it has sent anything.
func (p *pool) resendsSafely() bool {
	return p.pgx || p.dialect() == dialect.MySQL || p.dialect() == dialect.SQLite
}

func (p *pool) monitor(ctx context.Context) {
	for tasks.Sleep(ctx, probeEvery) {
		p.probe(ctx)
	}
}

func (p *pool) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return p.db.PingContext(ctx)
}

// probe reports whether the replica is down, and notes it.
func (p *pool) probe(ctx context.Context) bool {
	err := p.ping(ctx)
	if ctx.Err() != nil {
		return false
	}
	switch wasDown := p.down.Swap(err != nil); {
	case err != nil && !wasDown:
		p.logger.WarnContext(ctx, "weft: a replica is down, and is passed over", "error", err)
	case err == nil && wasDown:
		p.logger.InfoContext(ctx, "weft: a replica is up again")
	}
	return err != nil
}

// primaryPool returns the pool of s's primary.
func (s *source) primaryPool() *pool { return (*s.primary.pools.Load())[0] }

// onPool runs an operation on the destination's replica, on the next if that
// turns out to be down, and on the primary if none is left.
//
// A result that others will be given comes from the primary: a lagging replica
// would bring back into a cache the very row that was just evicted from it.
func onPool[T any](ctx context.Context, to destination, run func(*pool) (T, error)) (T, error) {
	if to.source.isReplica() && (to.forCache || !vary.Watched(ctx)) {
		pools := *to.source.pools.Load()
		for range pools {
			p := pick(pools, to.turn)
			if p == nil {
				break
			}
			// Drivers spell "down" in many ways, so ask the replica itself.
			if result, err := run(p); err == nil || !p.probe(ctx) {
				return result, err
			}
		}
	}
	return run(to.source.primaryPool())
}

// pick returns the replica whose turn it is among those that are up, or nil.
func pick(pools []*pool, turn uint32) *pool {
	up := append(make([]*pool, 0, 8), pools...) // on the stack, as this runs for each statement
	up = slices.DeleteFunc(up, func(p *pool) bool { return p.down.Load() })
	if len(up) == 0 {
		return nil
	}
	return up[turn%uint32(len(up))]
}
