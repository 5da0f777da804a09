package sqlrun

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlerr"
)

// ErrNewerSchema is returned for tables that a later release of weft has set up.
var ErrNewerSchema = errors.New("the schema is newer than this program")

// A Component is a set of tables that has a version of its own.
type Component struct {
	Name string
	// Versions holds the statements that lead to version 1, 2 and so on. A released
	// version never changes. Each statement must be safe to repeat: MySQL commits
	// them one by one, so a crash can leave a version half made.
	Versions func(dialect.Dialect) [][]string
}

const createVersions = `CREATE TABLE IF NOT EXISTS weft_schema (
  component varchar(64) NOT NULL,
  version integer NOT NULL,
  PRIMARY KEY (component, version)
)`

// statements returns what brings the component from a version to the latest.
func (c Component) statements(d dialect.Dialect, from int) (all []string) {
	for i, version := range c.Versions(d)[from:] {
		note := fmt.Sprintf("INSERT INTO weft_schema (component, version) VALUES ('%s', %d)", c.Name, from+i+1)
		all = append(append(all, version...), note+OrSkip(d, "component", "version"))
	}
	return all
}

// Script returns all the statements, for those who migrate by hand.
func (c Component) Script(d dialect.Dialect) string {
	return createVersions + ";\n\n" + strings.Join(c.statements(d, 0), ";\n\n") + ";\n"
}

// SetUp creates or upgrades the component's tables, unless they are current. advice ends
// the error if the database refuses.
func (d DB) SetUp(ctx context.Context, c Component, advice string) error {
	if err := d.RequireAutocommit(ctx, d.Pool); err != nil {
		return err
	}
	// No driver-neutral error means "no such table", so any failure leads to upgrade.
	have, err := d.Version(ctx, d.Pool, c)
	if errors.Is(err, ErrNewerSchema) || err == nil && have == len(c.Versions(d.Dialect)) {
		return err
	}
	return d.explain(c, advice, d.upgrade(ctx, c, false))
}

// Restore runs all of the component's statements again, for tables that were dropped.
func (d DB) Restore(ctx context.Context, c Component, advice string) error {
	return d.explain(c, advice, d.upgrade(ctx, c, true))
}

func (d DB) explain(c Component, advice string, err error) error {
	switch {
	case err == nil || errors.Is(err, ErrNewerSchema):
		return err
	case sqlerr.Down(err) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled):
		return fmt.Errorf("cannot check the %s tables: %w", c.Name, err)
	case d.Dialect == dialect.SQLite && sqlerr.Of(err).Clashed():
		advice = "give SQLite a busy timeout in its DSN"
	}
	return fmt.Errorf("cannot set up the %s tables: %w; %s", c.Name, err, advice)
}

// Version returns the version of the component's tables.
func (d DB) Version(ctx context.Context, on Session, c Component) (have int, err error) {
	err = d.Query(ctx, on, "SELECT COALESCE(MAX(version), 0) FROM weft_schema WHERE component = ?", []any{c.Name},
		func(rows *sql.Rows) error { return rows.Scan(&have) })
	if known := len(c.Versions(d.Dialect)); have > known {
		err = fmt.Errorf("%w: the %s tables have version %d, and it knows up to %d; upgrade weft", ErrNewerSchema, c.Name, have, known)
	}
	return have, err
}

// CheckRights fails unless the account may read and write the table. It changes nothing.
func (d DB) CheckRights(ctx context.Context, on Session, table, columns string) error {
	statements := []string{"SELECT " + columns + " FROM " + table + " WHERE 1 = 0"}
	if column, _, _ := strings.Cut(columns, ","); d.Dialect != dialect.SQLite { // which has no rights, and would wait for its one writer
		statements = append(statements, "INSERT INTO "+table+" ("+columns+") "+statements[0],
			"UPDATE "+table+" SET "+column+" = "+column+" WHERE 1 = 0", "DELETE FROM "+table+" WHERE 1 = 0")
	}
	return d.ExecAll(ctx, on, statements)
}

// upgrade runs while no other node changes the schema, and in a transaction where
// DDL can be in one. The lock ends with its connection.
func (d DB) upgrade(ctx context.Context, c Component, fromNothing bool) error {
	end, undo := "COMMIT", "ROLLBACK"
	if d.Dialect == dialect.MySQL {
		end = "DO RELEASE_LOCK('weft_schema')"
		undo = end
	}
	return d.onConn(ctx, end, undo, func(conn Session) error {
		if err := d.lockSchema(ctx, conn); err != nil {
			return err
		}
		if _, err := d.Exec(ctx, conn, createVersions); err != nil {
			return err
		}
		have, err := d.Version(ctx, conn, c)
		if err != nil {
			return err
		}
		if fromNothing {
			have = 0
		}
		return d.ExecAll(ctx, conn, c.statements(d.Dialect, have))
	})
}

func (d DB) lockSchema(ctx context.Context, conn Session) error {
	switch d.Dialect {
	case dialect.Postgres: // the key is "weft" in ASCII
		return d.ExecAll(ctx, conn, []string{"BEGIN ISOLATION LEVEL READ COMMITTED", "SELECT pg_advisory_xact_lock(2003134068)"})
	case dialect.SQLite:
		return d.ExecAll(ctx, conn, []string{"BEGIN IMMEDIATE"})
	}
	return d.Query(ctx, conn, "SELECT GET_LOCK('weft_schema', ?)", []any{int64(d.Timeout/time.Second) + 1}, func(rows *sql.Rows) error {
		var got sql.NullBool
		if err := rows.Scan(&got); err != nil || got.Bool {
			return err
		}
		return fmt.Errorf("another node is still changing the schema: %w", context.DeadlineExceeded)
	})
}
