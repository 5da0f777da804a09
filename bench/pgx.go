package main

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/weft/weft"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/job/riverjob"
	"github.com/weft/weft/pgxsource"
	"github.com/weft/weft/store/memstore"
)

type pgxAccounts struct {
	weft pgxAccountsWeft
	db   *pgxsource.DB
}

//weft:datasource name=replica
func (a *pgxAccounts) doBalance(ctx context.Context, id int64) (cents int64, err error) {
	err = a.db.QueryRow(ctx, selectCents, id).Scan(&cents)
	return cents, err
}

func accountsPool(r *rig) (*pgxpool.Pool, error) {
	if _, err := accountsDB(r, servers.Postgres); err != nil {
		return nil, err
	}
	return r.pgxPool(1)
}

func plainPgxQuery(r *rig) (work, error) {
	pool, err := accountsPool(r)
	return balancer[*pgxpool.Pool](func(pool *pgxpool.Pool, ctx context.Context, id int64) (cents int64, err error) {
		err = pool.QueryRow(ctx, selectCents, id).Scan(&cents)
		return cents, err
	}).on(pool), err
}

func wovenPgxQuery(r *rig) (work, error) {
	pool, err := accountsPool(r)
	if err != nil {
		return nil, err
	}
	woven := &pgxAccounts{}
	return balancer[*pgxAccounts]((*pgxAccounts).Balance).on(woven), r.start(memstore.Use(), func(app *weft.App, _ ...weft.WeaveOption) (err error) {
		woven.db, err = pgxsource.New(app, pgxsource.Source{Name: "primary", Pool: pool}, pgxsource.Source{Name: "replica", Pool: pool, ReplicaOf: "primary"})
		return err
	}, woven.weave)
}

type pgxTx struct {
	pgx.Tx
	jobs *river.Client[pgx.Tx]
}

func (t pgxTx) exec(ctx context.Context, statement string, args ...any) (int64, error) {
	tag, err := t.Exec(ctx, statement, args...)
	return tag.RowsAffected(), err
}

func (t pgxTx) query(ctx context.Context, query string, args ...any) row {
	return t.QueryRow(ctx, query, args...)
}

func (t pgxTx) enqueue(ctx context.Context, job confirmation) error {
	_, err := t.jobs.InsertTx(ctx, t.Tx, job, nil)
	return err
}

func plainPgxWrites(r *rig) (work, error) {
	db, _, _, err := writeDB(r)
	if err != nil {
		return nil, err
	}
	pool, err := r.pgxPool(writeCallers + 4)
	if err != nil {
		return nil, err
	}
	jobs, err := river.NewClient(riverpgxv5.New(pool), &river.Config{})
	return depositor(plainTeller(func(ctx context.Context) (plainTx, error) {
		tx, err := pool.Begin(ctx)
		return pgxTx{tx, jobs}, err
	}).deposit).writes(db, storedAlready), err
}

func wovenPgxWrites(r *rig) (work, error) {
	db, table, _, err := writeDB(r)
	if err != nil {
		return nil, err
	}
	pool, err := r.pgxPool(writeCallers + 4)
	if err != nil {
		return nil, err
	}
	t := &teller{}
	trail, err := r.startAudited(table, enqueuing(memstore.Use(), riverjob.Config{Pool: pool}), func(app *weft.App, _ ...weft.WeaveOption) error {
		source, err := pgxsource.New(app, pgxsource.Source{Name: "primary", Pool: pool})
		t.add = func(ctx context.Context, cents, account int64) row {
			return source.QueryRow(ctx, addCents, cents, account)
		}
		return err
	}, t.weave)
	if err != nil {
		return nil, err
	}
	return depositor(t.Deposit).writes(db, trail.Flush), nil
}
