// Package riverjob keeps an App's jobs in River, on PostgreSQL or SQLite.
//
//	app, err := weft.New("shop", store, riverjob.Use(riverjob.Config{DB: pool, Dialect: dialect.Postgres}))
//
// Each job is a row of river_job. Its kind is the job's name, and its queue is the App's name
// and the job's queue, as in "shop|default".
//
// Its tests need real servers, so they are in the module integration: see queues there.
package riverjob

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/job"
)

const timeout = 30 * time.Second

// Config says where the jobs are. weft does not close the pool.
type Config struct {
	// DB is a plain pool, not that of a datasource.DB. For SQLite it needs a file and a busy timeout.
	DB *sql.DB
	// Pool takes the place of DB and Dialect. Other nodes then hear of a new job at once, rather
	// than within a second. That takes one more connection, for LISTEN.
	Pool    *pgxpool.Pool
	Dialect dialect.Dialect
	// Lease is how long a node may be silent before others run its jobs again. Default: 1m.
	Lease time.Duration
}

// Use gives the App its engine for jobs. Start sets up the tables, or fails with the statements to run.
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
	app    *weft.App
	config Config
	db     sqlrun.DB
	driver riverdriver.Driver[*sql.Tx]
	prefix string // of the App's queues
	// client is the latest that works, as it fetches at once what it has inserted.
	client atomic.Pointer[river.Client[*sql.Tx]]
}

// New returns the engine that [Use] installs. It makes no connection.
func New(app *weft.App, config Config) (job.Engine, error) {
	if config.Pool != nil && config.Dialect == 0 {
		config.Dialect = dialect.Postgres
	}
	if config.Lease == 0 {
		config.Lease = time.Minute
	}
	switch {
	case (config.DB == nil) == (config.Pool == nil):
		return nil, errors.New("riverjob: set either DB or Pool")
	case config.Dialect != dialect.Postgres && (config.Dialect != dialect.SQLite || config.Pool != nil):
		return nil, errors.New("riverjob: set Dialect to dialect.Postgres or dialect.SQLite; for MySQL, use asynqjob")
	case config.Lease < time.Second || config.Lease > 30*time.Minute:
		return nil, fmt.Errorf("riverjob: Lease is %v; give 1s to 30m", config.Lease)
	}
	if config.Pool != nil {
		config.DB = stdlib.OpenDBFromPool(config.Pool)
	}
	db := sqlrun.DB{Pool: config.DB, Dialect: config.Dialect, Timeout: timeout}
	if config.Dialect == dialect.Postgres {
		config.DB = withTextArrays(config.DB)
	}
	return &engine{app: app, config: config, db: db, driver: driverOf(config), prefix: prefixOf(app.Name())}, nil
}

func driverOf(config Config) riverdriver.Driver[*sql.Tx] {
	switch {
	case config.Dialect == dialect.SQLite:
		return riversqlite.New(config.DB)
	case config.Pool != nil:
		return riverdatabasesql.NewWithPgxListener(config.DB, config.Pool)
	default:
		return riverdatabasesql.New(config.DB)
	}
}

var fitsQueueName = regexp.MustCompile(`^[a-z0-9]+([_-][a-z0-9]+)*$`)

// prefixOf gives a digest for a name that River would refuse.
func prefixOf(app string) string {
	if len(app) > 31 || !fitsQueueName.MatchString(app) {
		sum := sha256.Sum256([]byte(app))
		return fmt.Sprintf("%x|", sum[:8])
	}
	return app + "|"
}

// Close leaves the user's pool open.
func (e *engine) Close() (err error) {
	if e.config.DB != e.db.Pool {
		err = e.config.DB.Close()
	}
	if e.config.Pool != nil {
		err = errors.Join(err, e.db.Pool.Close())
	}
	return err
}

// ago returns SQL for a time before now, by the database's clock and in River's format.
func (e *engine) ago(d time.Duration) string {
	return fmt.Sprintf(sqlrun.Pick(e.db.Dialect, "(now() - interval '%.3f seconds')", "", "datetime('now', 'subsec', '-%.3f seconds')"), d.Seconds())
}

// ownQueues is a condition, whose parameter is the prefix.
func (e *engine) ownQueues() string { return fmt.Sprintf("substr(queue, 1, %d) = ?", len(e.prefix)) }
