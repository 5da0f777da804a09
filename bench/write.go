package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/netip"
	"strconv"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/riverjob"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/store/sqlstore"
)

const (
	writeCallers = 16
	writeRows    = 10_000
	liveKeys     = 1_000_000

	createKeys = `CREATE TABLE idempotency (key text PRIMARY KEY, request bytea NOT NULL, result bytea, expires timestamptz NOT NULL);
		CREATE INDEX ON idempotency (expires)`
	claimKey  = `INSERT INTO idempotency VALUES ($1, $2, NULL, now() + '24h') ON CONFLICT DO NOTHING`
	storeKey  = `UPDATE idempotency SET result = $2 WHERE key = $1`
	fillKeys  = `INSERT INTO idempotency SELECT '1:' || md5(n::text), sha256(n::text::bytea), '{"Account":1,"Cents":1}', now() + '24h' FROM generate_series(1, $1) n`
	fillKnown = `INSERT INTO weft_receipt (id, token, app, state, due, expires, record)
		SELECT id, id, 'bench', 3, due, due, sha256(id) || sha256(id)
		FROM (SELECT decode(md5(n::text), 'hex') id, (extract(epoch FROM now() + '24h') * 1e6)::bigint + n due FROM generate_series(1, $1) n) r`
	countJobs = `SELECT count(*) FROM river_job WHERE id > $1`
)

func writeCases() []benchCase {
	write := func(name string, redis bool, keys int) benchCase {
		return benchCase{
			name: name, peer: "a statement for each", goal: 2, stretch: 10, spread: true,
			ours: func(r *rig) (work, error) { return wovenWrites(r, redis, keys) }, theirs: func(r *rig) (work, error) { return plainWrites(r, keys) },
		}
	}
	onPgx := write("write-pgx", false, 0)
	onPgx.ours, onPgx.theirs = wovenPgxWrites, plainPgxWrites
	return []benchCase{write("write", false, 0), onPgx, write("write-redis", true, 0), write("write-million", false, liveKeys)}
}

type deposit struct{ Account, Cents int64 }

// A confirmation is the job that each deposit leaves.
type confirmation struct {
	Ref     string
	Account int64
}

func (confirmation) Kind() string { return "confirm" }

type teller struct {
	weft tellerWeft
	add  func(ctx context.Context, cents, account int64) row
}

//weft:audit title="Deposit" action=update
//weft:dedupe key="{ref}" replay=24h
//weft:tx
func (t *teller) doDeposit(ctx context.Context, ref string, account, cents int64) (d deposit, err error) {
	d.Account = account
	if err := t.add(ctx, cents, account).Scan(&d.Cents); err != nil {
		return d, err
	}
	return d, t.Confirm(ctx, ref, account)
}

//weft:job name=confirm
func (*teller) doConfirm(_ context.Context, ref string, account int64) error { return nil }

// enqueuing is for a node that runs no job, like the peer.
func enqueuing(store weft.Option, config riverjob.Config) weft.Option {
	return weft.Options(store, riverjob.Use(config), job.WithoutWorkers())
}

type depositor func(ctx context.Context, ref string, account, cents int64) (deposit, error)

// writes ends when it has counted an audit row and a job for each deposit.
func (call depositor) writes(db *sql.DB, flush func(context.Context) error) work {
	deposits := storing(db, flush, writeCallers, func(ctx context.Context, user, n int) error {
		ctx = weft.WithCaller(ctx, weft.Caller{
			User: strconv.Itoa(user), Name: fmt.Sprint("user", user), Addr: netip.MustParseAddr("192.0.2.1"), RequestID: "5f2b8c1e9a7d4e30",
		})
		for range laps(ctx, n) {
			account := rand.Int64N(writeRows)
			if d, err := call(ctx, fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()), account, 1); err != nil || d.Account != account || d.Cents <= account {
				return wrongResult(account, err)
			}
		}
		return nil
	})
	return func(ctx context.Context, n int) error {
		var last, jobs int
		if err := db.QueryRowContext(ctx, `SELECT COALESCE(max(id), 0) FROM river_job`).Scan(&last); err != nil {
			return err
		}
		if err := errors.Join(deposits(ctx, n), db.QueryRowContext(ctx, countJobs, last).Scan(&jobs)); err != nil || jobs == n {
			return err
		}
		return fmt.Errorf("%d calls left %d jobs", n, jobs)
	}
}

// writeDB is in a PostgreSQL with its own defaults, whose commits wait for the disk.
func writeDB(r *rig) (db *sql.DB, table *sqlstore.Audit, jobs *river.Client[*sql.Tx], err error) {
	ctx := context.Background()
	db, err = r.database(servers.Postgres, servers.Options{Durable: true}, func(db *sql.DB) error {
		db.SetMaxOpenConns(writeCallers + 4)
		db.SetMaxIdleConns(writeCallers + 4)
		migrator, err := rivermigrate.New(riverdatabasesql.New(db), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
		if err == nil {
			_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		}
		if err == nil {
			_, err = db.Exec(createAccounts + ";" + createKeys)
		}
		if err == nil {
			_, err = db.Exec(fillAccounts, 0, writeRows-1)
		}
		return err
	})
	if err == nil {
		table, err = sqlstore.NewAudit(sqlstore.Config{DB: db, Dialect: dialect.Postgres}, "bench")
	}
	if err == nil {
		jobs, err = river.NewClient(riverdatabasesql.New(db), &river.Config{})
	}
	if err == nil {
		err = table.SetUp(ctx)
	}
	return db, table, jobs, err
}

func fill(db *sql.DB, statement string, keys int) (err error) {
	if keys > 0 {
		if _, err = db.Exec(statement, keys); err == nil {
			_, err = db.Exec("CHECKPOINT")
		}
	}
	return err
}

func plainWrites(r *rig, keys int) (work, error) {
	db, _, jobs, err := writeDB(r)
	if err != nil {
		return nil, err
	}
	teller := plainTeller(func(ctx context.Context) (plainTx, error) {
		tx, err := db.BeginTx(ctx, nil)
		return sqlTx{tx, jobs}, err
	})
	return depositor(teller.deposit).writes(db, storedAlready), fill(db, fillKeys, keys)
}

func wovenWrites(r *rig, onRedis bool, keys int) (work, error) {
	db, table, _, err := writeDB(r)
	if err != nil {
		return nil, err
	}
	store := memstore.Use()
	if onRedis {
		server, err := r.redis()
		if err != nil {
			return nil, err
		}
		store = redisstore.Use(server.URL())
	}
	t := &teller{}
	trail, err := r.startAudited(table, enqueuing(store, riverjob.Config{DB: db, Dialect: dialect.Postgres}), func(app *weft.App, _ ...weft.WeaveOption) (err error) {
		source, err := datasource.New(app, datasource.Source{Name: "primary", DB: db})
		t.add = func(ctx context.Context, cents, account int64) row {
			return source.QueryRowContext(ctx, addCents, cents, account)
		}
		return err
	}, t.weave)
	if err != nil {
		return nil, err
	}
	return depositor(t.Deposit).writes(db, trail.Flush), fill(db, fillKnown, keys)
}
