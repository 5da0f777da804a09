package queues

import (
	"context"
	"database/sql"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/asynqjob"
	"github.com/weft/weft/job/jobtest"
	"github.com/weft/weft/job/riverjob"
)

func TestEngines(t *testing.T) {
	t.Parallel()
	river := func(t *testing.T, config riverjob.Config) {
		open := func(app *weft.App) (job.Engine, error) { return riverjob.New(app, config) }
		jobtest.Engine(t, open)
	}
	for _, kind := range []servers.Kind{servers.Postgres, servers.SQLite} {
		t.Run("River on "+string(kind), func(t *testing.T) {
			t.Parallel()
			db := servertest.Database(t, shared.Server(t, kind))
			db.SetMaxOpenConns(8)
			river(t, riverjob.Config{DB: db.DB, Dialect: kind.Dialect()})
		})
	}
	t.Run("River on pgx", func(t *testing.T) {
		t.Parallel()
		river(t, riverjob.Config{Pool: servertest.PgxPool(t, servertest.Database(t, shared.Server(t, servers.Postgres)))})
	})
	t.Run("asynq", func(t *testing.T) {
		t.Parallel()
		config := asynqjob.Config{URL: shared.Redis(t).URL()}
		jobtest.Engine(t, func(app *weft.App) (job.Engine, error) { return asynqjob.New(app, config) })
	})
}

func startWith(t *testing.T, engine weft.Option) error {
	app, err := weft.New("shop", engine, weft.WithLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		return err
	}
	t.Cleanup(func() { _ = app.Stop(context.Background()) })
	return app.Start(t.Context())
}

func TestRiversTablesAreSetUpByNodesAtOnceOrByHand(t *testing.T) {
	t.Parallel()
	for _, kind := range []servers.Kind{servers.Postgres, servers.SQLite} {
		var starting sync.WaitGroup
		db := servertest.Database(t, shared.Server(t, kind))
		for range 4 {
			starting.Go(func() {
				if err := startWith(t, riverjob.Use(riverjob.Config{DB: db.DB, Dialect: kind.Dialect()})); err != nil {
					t.Errorf("%s: %v", kind, err)
				}
			})
		}
		starting.Wait()
		byHand := servertest.Database(t, shared.Server(t, kind))
		must(byHand.Exec(must(riverjob.Schema(kind.Dialect()))))
		var versions [2]int
		for i, db := range []*servers.Database{db, byHand} {
			must(0, db.QueryRow("SELECT count(*) FROM river_migration WHERE line = 'main'").Scan(&versions[i]))
		}
		if err := startWith(t, riverjob.Use(riverjob.Config{DB: byHand.DB, Dialect: kind.Dialect()})); err != nil || versions[0] != versions[1] {
			t.Errorf("%s: got %v, and %v migrations", kind, err, versions)
		}
	}
}

func TestAnEngineThatWouldLoseJobsDoesNotStart(t *testing.T) {
	t.Parallel()
	sqlite := func(dsn string) weft.Option {
		return riverjob.Use(riverjob.Config{DB: servertest.Keep(sql.Open(servers.SQLite.Driver(), dsn))(t), Dialect: dialect.SQLite})
	}
	postgres := servertest.Database(t, shared.Server(t, servers.Postgres))
	must(postgres.Exec("ALTER DATABASE " + postgres.Name + " SET default_transaction_read_only = on"))
	for cause, engine := range map[string]weft.Option{
		"give SQLite a file":      sqlite(":memory:"),
		"no busy timeout":         sqlite(filepath.Join(t.TempDir(), "db")),
		"for MySQL, use asynqjob": riverjob.Use(riverjob.Config{DB: postgres.DB, Dialect: dialect.MySQL}),
		"correct Dialect":         riverjob.Use(riverjob.Config{DB: postgres.DB, Dialect: dialect.SQLite}),
		"CREATE TABLE river_job":  riverjob.Use(riverjob.Config{DB: servertest.Keep(postgres.Reopen())(t).DB, Dialect: dialect.Postgres}),
		"the URL is not valid":    asynqjob.Use(asynqjob.Config{URL: "localhost:6379"}),
		"noeviction":              asynqjob.Use(asynqjob.Config{URL: servertest.Redis(t, "--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru").URL()}),
	} {
		if err := startWith(t, engine); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %.300v, want an error with %q", err, cause)
		}
	}
}
