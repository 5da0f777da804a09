package main

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
)

type row interface{ Scan(...any) error }

// A plainTx is a transaction of database/sql or of pgx.
type plainTx interface {
	exec(ctx context.Context, statement string, args ...any) (rows int64, _ error)
	query(ctx context.Context, query string, args ...any) row
	enqueue(context.Context, confirmation) error
	Commit(context.Context) error
	Rollback(context.Context) error
}

type sqlTx struct {
	tx   *sql.Tx
	jobs *river.Client[*sql.Tx]
}

func (t sqlTx) exec(ctx context.Context, statement string, args ...any) (int64, error) {
	result, err := t.tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (t sqlTx) query(ctx context.Context, query string, args ...any) row {
	return t.tx.QueryRowContext(ctx, query, args...)
}

func (t sqlTx) enqueue(ctx context.Context, job confirmation) error {
	_, err := t.jobs.InsertTx(ctx, t.tx, job, nil)
	return err
}

func (t sqlTx) Commit(context.Context) error   { return t.tx.Commit() }
func (t sqlTx) Rollback(context.Context) error { return t.tx.Rollback() }

// A plainTeller gives the same guarantees with a statement for each.
type plainTeller func(context.Context) (plainTx, error)

func (begin plainTeller) deposit(ctx context.Context, ref string, account, cents int64) (d deposit, err error) {
	began, c := time.Now(), weft.CallerFrom(ctx)
	key := c.User + ":" + ref
	args, err := json.Marshal(struct {
		Ref     string `json:"ref"`
		Account int64  `json:"account"`
		Cents   int64  `json:"cents"`
	}{ref, account, cents})
	if err != nil {
		return d, err
	}
	tx, err := begin(ctx)
	if err != nil {
		return d, err
	}
	defer func() { _ = tx.Rollback(ctx) }() // does nothing after Commit
	request := sha256.Sum256(args)
	if n, err := tx.exec(ctx, claimKey, key, request[:]); n != 1 {
		return d, errors.Join(errors.New("no key comes twice here"), err)
	}
	d.Account = account
	if err := tx.query(ctx, addCents, cents, account).Scan(&d.Cents); err != nil {
		return d, err
	}
	result, err := json.Marshal(d)
	if err == nil {
		_, err = tx.exec(ctx, insertRecord, [16]byte(audit.NewID(began)), began, int64(time.Since(began)),
			c.Addr.String(), c.User, c.Name, c.RequestID, string(args), string(result))
	}
	if err == nil {
		err = tx.enqueue(ctx, confirmation{ref, account})
	}
	if err == nil {
		_, err = tx.exec(ctx, storeKey, key, result)
	}
	if err != nil {
		return d, err
	}
	return d, tx.Commit(ctx)
}
