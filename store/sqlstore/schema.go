package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/sqlerr"
)

// ErrNewerSchema is returned for tables that a later release of weft has set up.
var ErrNewerSchema = errors.New("the schema is newer than this program")

// A component is a set of tables that has a version of its own.
type component struct {
	name string
	// versions holds the statements that lead to version 1, 2 and so on. A released
	// version never changes. Each statement must be safe to repeat: MySQL commits
	// them one by one, so a crash can leave a version half made.
	versions func(flavor) [][]string
}

const createVersions = `CREATE TABLE IF NOT EXISTS weft_schema (
  component varchar(64) NOT NULL,
  version integer NOT NULL,
  PRIMARY KEY (component, version)
)`

// statements returns what brings the component from a version to the latest.
func (c component) statements(d flavor, from int) (all []string) {
	for i, version := range c.versions(d)[from:] {
		note := fmt.Sprintf("INSERT INTO weft_schema (component, version) VALUES ('%s', %d)", c.name, from+i+1)
		all = append(append(all, version...), note+d.orSkip("component", "version"))
	}
	return all
}

func (c component) script(d flavor) string {
	return createVersions + ";\n\n" + strings.Join(c.statements(d, 0), ";\n\n") + ";\n"
}

// A schema is a component in one database.
type schema struct {
	component
	database
	current atomic.Bool
}

// SetUp creates or upgrades the tables now, rather than at their first use.
func (s *schema) SetUp(ctx context.Context) error {
	s.current.Store(false)
	return s.use(ctx, func() error { return nil })
}

// Schema returns the statements that set up the tables, for those who migrate by
// hand. They are safe to repeat, and to run on an older version.
func (s *schema) Schema() string { return s.script(s.dialect) }

// use is whenCurrent, with an error that is fit for the store's caller.
func (s *schema) use(ctx context.Context, work func() error) error {
	if err := s.whenCurrent(ctx, work); err != nil {
		return s.failed(ctx, err)
	}
	return nil
}

// whenCurrent runs work on tables that are current. A failure has them checked again,
// as the database may have been replaced.
func (s *schema) whenCurrent(ctx context.Context, work func() error) (err error) {
	if !s.current.Load() {
		err = s.makeCurrent(ctx)
	}
	if err == nil {
		err = work()
	}
	s.current.Store(err == nil)
	return err
}

func (s *schema) makeCurrent(ctx context.Context) error {
	if err := s.requireAutocommit(ctx, s.db); err != nil {
		return err
	}
	// No driver-neutral error means "no such table", so any failure leads to upgrade.
	have, readErr := s.version(ctx, s.db)
	if errors.Is(readErr, ErrNewerSchema) || readErr == nil && have == len(s.versions(s.dialect)) {
		return readErr
	}
	err := s.upgrade(ctx)
	if err == nil || errors.Is(err, ErrNewerSchema) {
		return err
	}
	reply := sqlerr.Of(err)
	if reply.From == 0 { // the database has not objected, and may not have been reached
		return fmt.Errorf("cannot check the %s tables: %w", s.name, err)
	}
	if s.dialect == sqlite && reply.Clashed() {
		return fmt.Errorf("cannot set up the %s tables: %w; give SQLite a busy timeout in its DSN", s.name, err)
	}
	return fmt.Errorf("cannot set up the %s tables: %w; if the account may not create tables, apply the result of Schema, or for locks of LockSchema, by hand", s.name, err)
}

func (s *schema) version(ctx context.Context, on session) (have int, err error) {
	err = s.query(ctx, on, "SELECT COALESCE(MAX(version), 0) FROM weft_schema WHERE component = ?", []any{s.name},
		func(rows *sql.Rows) error { return rows.Scan(&have) })
	if known := len(s.versions(s.dialect)); have > known {
		err = fmt.Errorf("%w: the %s tables have version %d, and it knows up to %d; upgrade weft", ErrNewerSchema, s.name, have, known)
	}
	return have, err
}

// upgrade runs while no other node changes the schema, and in a transaction where
// DDL can be in one. The lock ends with its connection.
func (s *schema) upgrade(ctx context.Context) error {
	end, undo := "COMMIT", "ROLLBACK"
	if s.dialect == mysql {
		end = "DO RELEASE_LOCK('weft_schema')"
		undo = end
	}
	return s.onConn(ctx, end, undo, func(conn session) error {
		if err := s.lockSchema(ctx, conn); err != nil {
			return err
		}
		if _, err := s.exec(ctx, conn, createVersions); err != nil {
			return err
		}
		have, err := s.version(ctx, conn)
		if err != nil {
			return err
		}
		return s.execAll(ctx, conn, s.statements(s.dialect, have))
	})
}

func (d database) lockSchema(ctx context.Context, conn session) error {
	switch d.dialect {
	case postgres: // the key is "weft" in ASCII
		return d.execAll(ctx, conn, []string{"BEGIN ISOLATION LEVEL READ COMMITTED", "SELECT pg_advisory_xact_lock(2003134068)"})
	case sqlite:
		return d.execAll(ctx, conn, []string{"BEGIN IMMEDIATE"})
	}
	return d.query(ctx, conn, "SELECT GET_LOCK('weft_schema', ?)", []any{int64(d.timeout/time.Second) + 1}, func(rows *sql.Rows) error {
		var got sql.NullBool
		if err := rows.Scan(&got); err != nil || got.Bool {
			return err
		}
		return errors.New("another node is still changing the schema")
	})
}
