package receipt

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

const (
	optOut = "set NoReceipts on this source"
	grants = "\n-- Then, with the account's name:\n-- GRANT SELECT ON weft_schema TO account;\n-- GRANT SELECT, INSERT, UPDATE, DELETE ON weft_receipt TO account;\n"
)

// A setUp is the result of the last attempt to set a table up.
type setUp struct {
	db          sqlrun.DB
	none        bool // the database is in memory, so nothing outlasts the process
	busyTimeout int  // SQLite's
	err         error
	unreachable bool // err is an outage, and not a refusal by the database
	at          time.Time
}

// Prepare sets the table up, unless that is done. A data layer calls it before it begins a
// transaction that may write. If the set-up fails, only transactions that need a receipt fail.
func (t *Table) Prepare(ctx context.Context) { t.ready(ctx) }

func (t *Table) ready(ctx context.Context) *setUp {
	s := t.setUp.Load()
	if s.err == nil || !s.unreachable && time.Since(s.at) < sweepEvery || lock(ctx, t.settingUp) != nil {
		return s
	}
	defer func() { <-t.settingUp }()
	if latest := t.setUp.Load(); latest != s { // callers that have waited share one attempt
		return latest
	}
	s = t.attempt(ctx, true)
	t.setUp.Store(s)
	return s
}

// recheck sets the table up again after an error, since it may have been dropped.
func (t *Table) recheck(ctx context.Context) {
	if s := t.attempt(ctx, true); !s.unreachable {
		t.setUp.Store(s)
	}
}

func (t *Table) attempt(ctx context.Context, create bool) *setUp {
	ctx, cancel := context.WithTimeout(ctx, 2*timeout)
	defer cancel()
	s := &setUp{db: sqlrun.DB{Pool: t.pool, Timeout: timeout}, at: time.Now()}
	if s.db.Dialect, s.err = sqlrun.Detect(ctx, t.pool); s.err != nil {
		s.unreachable = true
		return s
	}
	if err := t.inspect(ctx, s, create); err != nil {
		reply := sqlerr.Of(err)
		s.err = fmt.Errorf("datasource %q: %w", t.name, err)
		s.unreachable = sqlerr.Down(err) || reply.Clashed() || errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil
	}
	return s
}

func (t *Table) inspect(ctx context.Context, s *setUp, create bool) error {
	db, c := s.db, component()
	switch db.Dialect {
	case 0:
		return errors.New("the database is not PostgreSQL, MySQL, MariaDB or SQLite, so it can keep no receipts; " + optOut)
	case dialect.SQLite:
		var err error
		if s.none, s.busyTimeout, err = db.InspectSQLite(ctx); err != nil || s.none {
			return err
		}
	}
	if !create {
		have, _ := db.Version(ctx, t.pool, c)
		s.none = have != len(c.Versions(db.Dialect))
		return nil
	}
	advice := "the tables are missing, or this account may not use them; let it create tables, or " + optOut + ", or have the owner run this:\n\n" +
		c.Script(db.Dialect) + sqlrun.Pick(db.Dialect, grants, grants, "")
	if err := db.SetUp(ctx, c, advice); err != nil {
		return err
	}
	err := t.checkRights(ctx, db)
	if sqlerr.Of(err).From != 0 && db.Restore(ctx, c, advice) == nil {
		err = t.checkRights(ctx, db)
	}
	if err != nil {
		return fmt.Errorf("cannot use the table weft_receipt: %w; %s", err, advice)
	}
	_, err = t.survey(ctx, db)
	return err
}

// checkRights changes no row. A server that is read-only may be so only for now.
func (t *Table) checkRights(ctx context.Context, db sqlrun.DB) error {
	if err := db.CheckRights(ctx, t.pool, "weft_receipt", "due, id, token, app, state, expires, attempts, error, record, owed"); !sqlerr.Of(err).ReadOnly() {
		return err
	}
	return nil
}
