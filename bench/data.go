package main

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/store/memstore"
)

// Row n has the balance n, which a transfer to itself keeps.
const (
	createAccounts = `CREATE TABLE accounts (id bigint PRIMARY KEY, cents bigint NOT NULL) WITH (fillfactor = 50)`
	fillAccounts   = `INSERT INTO accounts SELECT n, n FROM generate_series($1::bigint, $2) n`
	selectCents    = `SELECT cents FROM accounts WHERE id = $1`
	addCents       = `UPDATE accounts SET cents = cents + $1 WHERE id = $2 RETURNING cents`
)

func dataCases() []benchCase {
	return []benchCase{
		{name: "query-routed", peer: "*sql.DB", goal: 0.97, stretch: 0.05, ours: onWoven((*accounts).Balance), theirs: onPlain(plainAccounts.balance)},
		{name: "query-pgx", peer: "*pgxpool.Pool", goal: 0.97, stretch: 0.05, ours: wovenPgxQuery, theirs: plainPgxQuery},
		{name: "tx-declared", peer: "hand-written transaction", goal: 0.95, stretch: 0.05, ours: onWoven((*accounts).Transfer), theirs: onPlain(plainAccounts.transfer)},
	}
}

// A balancer does something to an account, and returns its balance.
type balancer[T any] func(service T, ctx context.Context, id int64) (int64, error)

func (balance balancer[T]) on(service T) work {
	return func(ctx context.Context, n int) error {
		for i := range laps(ctx, n) {
			id := firstID + i%idCount
			if cents, err := balance(service, ctx, id); err != nil || cents != id {
				return wrongResult(id, err)
			}
		}
		return nil
	}
}

type accounts struct {
	weft accountsWeft
	db   *datasource.DB
}

//weft:datasource name=replica
func (a *accounts) doBalance(ctx context.Context, id int64) (cents int64, err error) {
	err = a.db.QueryRowContext(ctx, selectCents, id).Scan(&cents)
	return cents, err
}

//weft:tx
func (a *accounts) doTransfer(ctx context.Context, id int64) (cents int64, err error) {
	if _, err := a.db.ExecContext(ctx, addCents, -1, id); err != nil {
		return 0, err
	}
	err = a.db.QueryRowContext(ctx, addCents, 1, id).Scan(&cents)
	return cents, err
}

type plainAccounts struct{ db *sql.DB }

func (a plainAccounts) balance(ctx context.Context, id int64) (cents int64, err error) {
	err = a.db.QueryRowContext(ctx, selectCents, id).Scan(&cents)
	return cents, err
}

func (a plainAccounts) transfer(ctx context.Context, id int64) (cents int64, err error) {
	tx, err := a.db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if _, err := tx.ExecContext(ctx, addCents, -1, id); err != nil {
		return 0, err
	}
	if err := tx.QueryRowContext(ctx, addCents, 1, id).Scan(&cents); err != nil {
		return 0, err
	}
	return cents, tx.Commit()
}

// accountsDB is both sides' pool, and also stands for the replica, so that they
// differ in nothing but weft. Its commits do not wait for the disk, which would
// hide what weft adds to them.
func accountsDB(r *rig) (*sql.DB, error) {
	return r.postgres(servers.Options{}, func(db *sql.DB) error {
		_, createErr := db.Exec(createAccounts)
		_, err := db.Exec(fillAccounts, firstID, firstID+idCount-1)
		return cmp.Or(createErr, err)
	})
}

func onPlain(b balancer[plainAccounts]) side {
	return func(r *rig) (work, error) {
		db, err := accountsDB(r)
		return b.on(plainAccounts{db}), err
	}
}

func onWoven(b balancer[*accounts]) side {
	return func(r *rig) (work, error) {
		db, err := accountsDB(r)
		if err != nil {
			return nil, err
		}
		woven := &accounts{}
		return b.on(woven), r.start(memstore.Use(), func(app *weft.App, _ ...weft.WeaveOption) (err error) {
			woven.db, err = datasource.New(app,
				datasource.Source{Name: "primary", DB: db},
				datasource.Source{Name: "replica", DB: db, ReplicaOf: "primary"})
			return err
		}, woven.weave)
	}
}
