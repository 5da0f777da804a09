package main

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/store/memstore"
)

// Row n has the balance n. A transfer adds to a row that is never read.
const (
	createAccounts = `CREATE TABLE accounts (id bigint PRIMARY KEY, cents bigint NOT NULL) WITH (fillfactor = 50)`
	fillAccounts   = `INSERT INTO accounts SELECT n, n FROM generate_series($1::bigint, $2) n`
	selectCents    = `SELECT cents FROM accounts WHERE id = $1`
	addCents       = `UPDATE accounts SET cents = cents + $1 WHERE id = $2 RETURNING cents`
)

func dataCases() []benchCase {
	transactions := func(name string, kind servers.Kind) benchCase {
		return benchCase{name: name, peer: "hand-written transaction", goal: 0.95, stretch: 0.05, ours: onWoven(kind, (*accounts).Transfer), theirs: onPlain(kind, plainAccounts.transfer)}
	}
	return []benchCase{
		{name: "query-routed", peer: "*sql.DB", goal: 0.97, stretch: 0.05, ours: onWoven(servers.Postgres, (*accounts).Balance), theirs: onPlain(servers.Postgres, plainAccounts.balance)},
		{name: "query-pgx", peer: "*pgxpool.Pool", goal: 0.97, stretch: 0.05, ours: wovenPgxQuery, theirs: plainPgxQuery},
		transactions("tx-declared", servers.Postgres), transactions("tx-mariadb", servers.MySQL), transactions("tx-sqlite", servers.SQLite),
	}
}

// statements are a database's own. MariaDB has no UPDATE with RETURNING, so a transfer reads the balance.
type statements struct{ get, add string }

func statementsOf(kind servers.Kind) statements {
	s := statements{selectCents, strings.TrimSuffix(addCents, " RETURNING cents")}
	if kind != servers.Postgres {
		marks := strings.NewReplacer("$1", "?", "$2", "?")
		s = statements{marks.Replace(s.get), marks.Replace(s.add)}
	}
	return s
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
	statements
}

//weft:datasource name=replica
func (a *accounts) doBalance(ctx context.Context, id int64) (cents int64, err error) {
	err = a.db.QueryRowContext(ctx, a.get, id).Scan(&cents)
	return cents, err
}

//weft:tx
func (a *accounts) doTransfer(ctx context.Context, id int64) (cents int64, err error) {
	if _, err := a.db.ExecContext(ctx, a.add, 1, id+idCount); err != nil {
		return 0, err
	}
	err = a.db.QueryRowContext(ctx, a.get, id).Scan(&cents)
	return cents, err
}

type plainAccounts struct {
	db *sql.DB
	statements
}

func (a plainAccounts) balance(ctx context.Context, id int64) (cents int64, err error) {
	err = a.db.QueryRowContext(ctx, a.get, id).Scan(&cents)
	return cents, err
}

func (a plainAccounts) transfer(ctx context.Context, id int64) (cents int64, err error) {
	tx, err := a.db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit
	if _, err := tx.ExecContext(ctx, a.add, 1, id+idCount); err != nil {
		return 0, err
	}
	if err := tx.QueryRowContext(ctx, a.get, id).Scan(&cents); err != nil {
		return 0, err
	}
	return cents, tx.Commit()
}

// accountsDB is both sides' pool, and also stands for the replica, so that they
// differ in nothing but weft. Its commits do not wait for the disk, which would
// hide what weft adds to them.
func accountsDB(r *rig, kind servers.Kind) (*sql.DB, error) {
	return r.database(kind, servers.Options{}, func(db *sql.DB) error {
		create, rows := createAccounts, make([]string, 2*idCount)
		if kind != servers.Postgres {
			create, _, _ = strings.Cut(create, " WITH")
		}
		for i := range rows {
			rows[i] = fmt.Sprintf("(%d, %[1]d)", firstID+i)
		}
		_, createErr := db.Exec(create)
		_, err := db.Exec("INSERT INTO accounts VALUES " + strings.Join(rows, ", "))
		return cmp.Or(createErr, err)
	})
}

func onPlain(kind servers.Kind, b balancer[plainAccounts]) side {
	return func(r *rig) (work, error) {
		db, err := accountsDB(r, kind)
		return b.on(plainAccounts{db, statementsOf(kind)}), err
	}
}

func onWoven(kind servers.Kind, b balancer[*accounts]) side {
	return func(r *rig) (work, error) {
		db, err := accountsDB(r, kind)
		if err != nil {
			return nil, err
		}
		woven := &accounts{statements: statementsOf(kind)}
		return b.on(woven), r.start(memstore.Use(), func(app *weft.App, _ ...weft.WeaveOption) (err error) {
			woven.db, err = datasource.New(app,
				datasource.Source{Name: "primary", DB: db},
				datasource.Source{Name: "replica", DB: db, ReplicaOf: "primary"})
			return err
		}, woven.weave)
	}
}
