package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
	"github.com/weft/weft/internal/sqlstate"
)

const schemaAdvice = "let this account create tables, or have their owner run the result of sqlstore.Schema"

// setUp needs a second connection only if a table is missing.
func (s *store) setUp(ctx context.Context, conn *sql.Conn) error {
	if s.dialect == sqlite {
		// No context can end SQLite's own waiting, so statements are retried instead.
		if err := s.db.ExecAll(ctx, conn, []string{"PRAGMA busy_timeout = 0", "PRAGMA journal_mode = WAL"}); err != nil {
			return err
		}
	}
	if err := s.db.RequireAutocommit(ctx, conn); err != nil {
		return err
	}
	for _, table := range [...]struct {
		sqlrun.Component
		columns string
	}{{sqlstate.Component(), "expires, id, writers, data"}, {evictionTable, "token, app, number, data"}, {markTables, "mark, name"}} {
		if err := s.setUpTable(ctx, conn, table.Component, table.columns); err != nil {
			return err
		}
	}
	s.marks.current.Store(true)
	return nil
}

func (s *store) setUpTable(ctx context.Context, conn *sql.Conn, c sqlrun.Component, columns string) error {
	name, advice := "weft_"+c.Name, schemaAdvice+", which has:\n\n"+c.Script(s.db.Dialect)
	version, err := s.db.Version(ctx, conn, c)
	if err == nil && version == len(c.Versions(s.db.Dialect)) {
		_, err = s.db.Exec(ctx, conn, "SELECT 1 FROM "+name+" WHERE 1 = 0")
		if isRefusal(err) { // the version may have outlasted its table
			err = s.db.Restore(ctx, c, fmt.Sprintf("it could not be read either (%v); %s", err, advice))
		}
	} else if err == nil || isRefusal(err) {
		err = s.db.SetUp(ctx, c, advice)
	}
	if err != nil {
		return err
	}
	return explainRights(name, s.db.CheckRights(ctx, conn, name, columns))
}

func explainRights(table string, err error) error {
	switch {
	case sqlerr.Of(err).ReadOnly():
		return fmt.Errorf("%w: %w", errReplica, err)
	case isRefusal(err):
		return fmt.Errorf("cannot use the table %s: %w; grant this account SELECT, INSERT, UPDATE and DELETE on it", table, err)
	}
	return err
}

// check finds at the start what would otherwise fail the first calls. An outage is no error here.
func (s *store) check(ctx context.Context) error {
	if s.lacksConnections(ctx) {
		return errors.New("sqlstore: the store keeps one connection, and the pool has no other; raise pgxpool's MaxConns, or give the store a pool of its own")
	}
	err := s.onRows(ctx, func(ctx context.Context, r lockRows) error {
		return explainRights(s.table, s.db.CheckRights(ctx, r.conn, s.table, s.spell("{by}, {name}, {until}, {at}")))
	})
	if err == nil || isOutage(err) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.db.Timeout)
	defer cancel()
	if found, _ := sqlrun.Detect(ctx, s.db.Pool); found != 0 && found != s.db.Dialect {
		return fmt.Errorf("sqlstore: Dialect does not fit the database; pass dialect.%s", pick(found, "Postgres", "MySQL", "SQLite"))
	}
	return err
}

// lacksConnections finds a limit of one that database/sql does not know of, and so cannot raise.
func (s *store) lacksConnections(ctx context.Context) bool {
	if s.db.Pool.Stats().MaxOpenConnections > 0 {
		return false
	}
	bounded, cancel := context.WithTimeout(ctx, s.db.Timeout)
	defer cancel()
	first, err := s.db.Pool.Conn(bounded)
	if err != nil {
		return false
	}
	defer first.Close()
	if s.db.Pool.PingContext(bounded) == nil || bounded.Err() == nil {
		return false
	}
	_, err = s.db.Exec(ctx, first, "SELECT 1")
	return err == nil // so it is no outage
}
