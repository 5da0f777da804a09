package main

import (
	"context"
	"database/sql"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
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
		{name: "query-routed", peer: "*sql.DB", goal: 0.97, stretch: 0.05, setUp: func(r *rig) (work, work, error) {
			woven, plain, err := setUpAccounts(r)
			return balancer(woven.Balance).work, balancer(plain.balance).work, err
		}},
		{name: "tx-declared", peer: "hand-written transaction", goal: 0.95, stretch: 0.05, setUp: func(r *rig) (work, work, error) {
			woven, plain, err := setUpAccounts(r)
			return balancer(woven.Transfer).work, balancer(plain.transfer).work, err
		}},
	}
}

// A balancer does something to an account, and returns its balance.
type balancer func(ctx context.Context, id int64) (int64, error)

func (balance balancer) work(ctx context.Context, n int) error {
	for i := range int64(n) {
		id := firstID + i%idCount
		if cents, err := balance(ctx, id); err != nil || cents != id {
			return wrongResult(id, err)
		}
	}
	return nil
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

// setUpAccounts gives both sides one pool, which also stands for the replica, so
// that they differ in nothing but weft.
func setUpAccounts(r *rig) (woven *accounts, plain plainAccounts, err error) {
	woven = &accounts{}
	if plain.db, err = r.postgres(); err != nil {
		return woven, plain, err
	}
	if _, err := plain.db.Exec(createAccounts); err != nil {
		return woven, plain, err
	}
	if _, err := plain.db.Exec(fillAccounts, firstID, firstID+idCount-1); err != nil {
		return woven, plain, err
	}
	err = r.start(memstore.Use(), func(app *weft.App, _ ...weft.WeaveOption) (err error) {
		woven.db, err = datasource.New(app,
			datasource.Source{Name: "primary", DB: plain.db},
			datasource.Source{Name: "replica", DB: plain.db, ReplicaOf: "primary"})
		return err
	}, woven.weave)
	return woven, plain, err
}
