package datasource

import (
	"context"
	"database/sql"
	"log/slog"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/receipt"
)

const (
	probeEvery   = time.Second
	probeTimeout = 2 * time.Second
)

// A pool is one sql.DB and what is known of its health. Only replicas are
// probed, since nothing can stand in for a primary.
type pool struct {
	db          *sql.DB
	native      native.Pool // or nil
	logger      *slog.Logger
	ends        *ends
	down        atomic.Bool
	stopProbing context.CancelFunc

	table *receipt.Table // nil for a replica, and with NoReceipts

	driver    dialect.Dialect // as its package's name tells, or zero
	pgx       bool            // its driver is known to be that, and so needs less care
	notSQLite atomic.Bool
}

func (db *DB) newPool(s Source, table *receipt.Table) *pool {
	ctx, cancel := context.WithCancel(context.Background())
	p := &pool{db: s.DB, table: table, ends: &db.ends, logger: db.logger.With("datasource", s.Name), stopProbing: cancel}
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

// shed drops connections after a primary has refused to write. See [sqlrun.Shed].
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

func (p *pool) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	return p.db.PingContext(ctx)
}

// primaryPool returns the pool of s's primary.
func (s *source) primaryPool() *pool { return (*s.primary.pools.Load())[0] }
