package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/store/sqlstore"
)

const (
	auditCallers = 32 // and connections
	insertRecord = `INSERT INTO weft_audit (app, id, occurred_at, duration_ns, kind, action, operator, status, address,
		title, method, user_id, user_name, department, tenant, http_method, path, location, user_agent, request_id, args, result, error)
		VALUES ('bench', $1, $2, $3, 0, 2, 1, 0, $4, 'Rename user', 'main.profiles.Rename', $5, $6, '', '', '', '', '', '', $7, $8, $9, '')`
	countRecords = `SELECT count(*) FROM weft_audit WHERE app = 'bench' AND id >= $1`
)

func auditCases() []benchCase {
	return []benchCase{
		{name: "audit-pg", peer: "an INSERT per record", goal: 5, stretch: 5, spread: true, ours: wovenRecords, theirs: plainRecords},
	}
}

type profiles struct{ weft profilesWeft }

//weft:audit title="Rename user" action=update
func (*profiles) doRename(_ context.Context, id int64, name string) (int64, error) { return id, nil }

// plainProfiles writes the same row before it returns.
type plainProfiles struct{ db *sql.DB }

func (p plainProfiles) rename(ctx context.Context, id int64, name string) (int64, error) {
	began, c := time.Now(), weft.CallerFrom(ctx)
	args, err := json.Marshal(struct {
		ID   int64  `json:"id"`
		Name string `json:"name"`
	}{id, name})
	if err != nil {
		return 0, err
	}
	_, err = p.db.ExecContext(ctx, insertRecord, [16]byte(audit.NewID(began)), began, int64(time.Since(began)),
		c.Addr.String(), c.User, c.Name, c.RequestID, string(args), strconv.FormatInt(id, 10))
	return id, err
}

type renamer func(ctx context.Context, id int64, name string) (int64, error)

// as makes n calls as one user.
func (rename renamer) as(ctx context.Context, user, n int) error {
	ctx = weft.WithCaller(ctx, weft.Caller{
		User: strconv.Itoa(user), Name: fmt.Sprint("user", user),
		Addr: netip.MustParseAddr("192.0.2.1"), RequestID: "5f2b8c1e9a7d4e30",
	})
	for id := range laps(ctx, n) {
		if got, err := rename(ctx, id, "Ada Lovelace"); err != nil || got != id {
			return wrongResult(id, err)
		}
	}
	return nil
}

// A share is the n calls that one caller makes.
type share func(ctx context.Context, caller, n int) error

// storing spreads n calls over the callers, and ends when it has counted n new rows.
func storing(db *sql.DB, flush func(context.Context) error, among int, each share) work {
	return func(ctx context.Context, n int) error {
		first, _ := audit.Query{From: time.Now().Truncate(time.Microsecond)}.Span()
		var callers errgroup.Group
		for i := range among {
			callers.Go(func() error { return each(ctx, i, (n+i)/among) })
		}
		var rows int
		if err := errors.Join(callers.Wait(), flush(ctx), db.QueryRowContext(ctx, countRecords, first.String()).Scan(&rows)); err != nil || rows == n {
			return err
		}
		return fmt.Errorf("%d calls left %d rows", n, rows)
	}
}

func wovenRecords(r *rig) (work, error) {
	db, table, err := auditTable(r)
	if err != nil {
		return nil, err
	}
	rename, trail, err := auditedRenamer(r, table)
	return storing(db, trail.Flush, auditCallers, rename.as), err
}

func plainRecords(r *rig) (work, error) {
	db, _, err := auditTable(r)
	return storing(db, storedAlready, auditCallers, renamer(plainProfiles{db}.rename).as), err
}

func storedAlready(context.Context) error { return nil }

// auditTable is in a PostgreSQL with its own defaults, whose commits wait for the disk.
func auditTable(r *rig) (*sql.DB, *sqlstore.Audit, error) {
	db, err := r.database(servers.Postgres, servers.Options{Durable: true}, func(db *sql.DB) error {
		db.SetMaxOpenConns(auditCallers)
		db.SetMaxIdleConns(auditCallers)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	table, err := sqlstore.NewAudit(sqlstore.Config{DB: db, Dialect: dialect.Postgres}, "bench")
	if err != nil {
		return nil, nil, err
	}
	return db, table, table.SetUp(context.Background())
}

func auditedRenamer(r *rig, sink audit.Sink) (renamer, *audit.Trail, error) {
	p := &profiles{}
	trail, err := r.startAudited(sink, weft.Options(), p.weave)
	return p.Rename, trail, err
}

// startAudited is start for an App with an audit trail.
func (r *rig) startAudited(sink audit.Sink, store weft.Option, weavers ...weaver) (trail *audit.Trail, err error) {
	dir, err := os.MkdirTemp("", "weft-journal-")
	if err != nil {
		return nil, err
	}
	r.onClose(func() error { return os.RemoveAll(dir) })
	err = r.start(weft.Options(store, audit.Use(audit.Config{Dir: dir, Sink: sink})), append(weavers, func(app *weft.App, _ ...weft.WeaveOption) (err error) {
		trail, err = audit.Of(app)
		return err
	})...)
	return trail, err
}
