package riverjob

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/riverqueue/river/rivermigrate"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/retry"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

// component is what weft adds to River's tables. PostgreSQL finds a key by River's own index.
func component() sqlrun.Component {
	return sqlrun.Component{Name: "riverjob", Versions: func(d dialect.Dialect) [][]string {
		statements := []string{
			"CREATE TABLE IF NOT EXISTS weft_job_key (\n  id text NOT NULL PRIMARY KEY,\n  stamp bigint NOT NULL\n)",
			"CREATE INDEX IF NOT EXISTS weft_job_key_stamp ON weft_job_key (stamp)",
		}
		if d == dialect.SQLite {
			statements = append(statements, "CREATE INDEX IF NOT EXISTS weft_job_by_key ON river_job (metadata ->> '"+keyField+"') WHERE finalized_at IS NULL")
		}
		return [][]string{statements}
	}}
}

// Schema returns the statements that set up an empty database, for those who migrate by hand.
func Schema(d dialect.Dialect) (string, error) {
	if d != dialect.Postgres && d != dialect.SQLite {
		return "", errors.New("riverjob: River runs on PostgreSQL and SQLite only")
	}
	migrator, err := rivermigrate.New(driverOf(Config{Dialect: d}), nil)
	if err != nil {
		return "", err
	}
	return script(d, migrator.AllVersions()), nil
}

// script has a transaction for each migration, as some need the last one's commit.
func script(d dialect.Dialect, migrations []rivermigrate.Migration) string {
	const firstWithLine = 5
	var text strings.Builder
	for _, m := range migrations {
		record := fmt.Sprintf("(line, version) VALUES ('main', %d)", m.Version)
		if m.Version < firstWithLine {
			record = fmt.Sprintf("(version) VALUES (%d)", m.Version)
		}
		statements := strings.TrimSpace(strings.ReplaceAll(m.SQLUp, "/* TEMPLATE: schema */", ""))
		fmt.Fprintf(&text, "-- River's migration %d\nBEGIN;\n%s\n;\nINSERT INTO river_migration %s;\nCOMMIT;\n\n", m.Version, statements, record)
	}
	return text.String() + component().Script(d)
}

func (e *engine) Start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 4*timeout)
	defer cancel()
	switch found, err := sqlrun.Detect(ctx, e.db.Pool); {
	case err != nil:
		return weft.Wrap(weft.Unavailable, "", fmt.Errorf("riverjob: %w", err))
	case found != e.db.Dialect:
		return fmt.Errorf("riverjob: the database is not %v; correct Dialect", e.db.Dialect)
	}
	err := e.checkSQLite(ctx)
	if err == nil {
		err = e.migrate(ctx)
	}
	if sqlerr.Down(err) {
		return weft.Wrap(weft.Unavailable, "", fmt.Errorf("riverjob: %w", err))
	} else if err != nil {
		return fmt.Errorf("riverjob: %w", err)
	}
	client, err := e.newClient(nil, nil)
	e.client.Store(client)
	return err
}

func (e *engine) checkSQLite(ctx context.Context) error {
	if e.db.Dialect != dialect.SQLite {
		return nil
	}
	inMemory, busyTimeout, err := e.db.InspectSQLite(ctx)
	switch {
	case err != nil:
		return err
	case inMemory:
		return errors.New("the database is in memory, so its jobs would end with the process; give SQLite a file")
	case busyTimeout == 0 && e.db.Pool.Stats().MaxOpenConnections != 1:
		return errors.New("SQLite has no busy timeout, so the workers' writes would fail yours; set one, as in ?_pragma=busy_timeout(10000)")
	}
	return nil
}

// migrate tries again while another node is making progress, since River's migrator takes no lock.
func (e *engine) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(e.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	advice := func(missing []rivermigrate.Migration) string {
		return "let this account create tables, or have the owner run this, and grant the use of these tables and of their sequences:\n\n" + script(e.db.Dialect, missing)
	}
	pause := retry.Backoff{First: 100 * time.Millisecond, Max: time.Second}
	for done, stalls := -1, 0; ; {
		existing, _ := migrator.ExistingVersions(ctx) // if that fails, so does Migrate
		missing := migrator.AllVersions()[min(len(existing), len(migrator.AllVersions())):]
		if len(missing) == 0 {
			break
		}
		if _, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err == nil {
			break
		}
		if stalls++; len(existing) > done {
			done, stalls = len(existing), 0
		}
		if stalls == 3 || !pause.Sleep(ctx) {
			return fmt.Errorf("set up River's tables: %w; %s", err, advice(missing))
		}
	}
	return e.db.SetUp(ctx, component(), advice(nil))
}
