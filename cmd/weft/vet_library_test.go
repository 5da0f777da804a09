package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const gormStub = `package gorm

import "context"

type DB struct{}

func (db *DB) WithContext(context.Context) *DB   { return db }
func (db *DB) Exec(string) *DB                   { return db }
func (db *DB) Begin() *DB                        { return db }
func (db *DB) Commit() *DB                       { return db }
func (db *DB) Rollback() *DB                     { return db }
func (db *DB) Transaction(func(*DB) error) error { return nil }
`

// Each line that ends with "// want" is to be reported, and no other.
const libraryTransactions = `package shop

import (
	"context"
	"database/sql"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"gorm.io/gorm"
)

type Orders struct {
	weft ordersWeft
	gorm *gorm.DB
	db   *datasource.DB
	in   interface{ Atomically(context.Context, func(context.Context) error) error }
}

//weft:job name=mail
func (o *Orders) doMail(ctx context.Context) error { return nil }

//weft:async
func (o *Orders) doPrint(ctx context.Context) error { return o.Mail(ctx) }

//weft:tx
func (o *Orders) doLog(ctx context.Context) error { return o.Mail(ctx) }

func (o *Orders) notify(ctx context.Context) error {
	return o.Mail(ctx) // want
}

func (o *Orders) InACallback(ctx context.Context) error {
	_ = o.gorm.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		o.Print(ctx) // want
		weft.AfterCommit(ctx, func(ctx context.Context) { // want
			o.Print(ctx)
		})
		o.Print(ctx) //weftvet:ignore
		_ = o.Log(ctx)
		return o.notify(ctx)
	})
	return o.Mail(ctx)
}

type handleKey struct{}

func (o *Orders) Atomically(ctx context.Context, work func(context.Context) error) error {
	return o.gorm.WithContext(ctx).Transaction(func(tx *gorm.DB) error { return work(context.WithValue(ctx, handleKey{}, tx)) })
}

func (o *Orders) InAHelper(ctx context.Context) error { return o.in.Atomically(ctx, o.step) }

func (o *Orders) step(ctx context.Context) error {
	return o.Mail(ctx) // want
}

func (o *Orders) ByHand(ctx context.Context) error {
	_ = o.Mail(ctx)
	tx, _ := o.db.BeginTx(ctx, nil)
	defer tx.Rollback()
	if err := o.Mail(ctx); err != nil { // want
		_ = tx.Rollback()
		return o.Mail(ctx)
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	return o.Mail(ctx)
}

func (o *Orders) Announced(ctx context.Context, pool *sql.DB) error {
	tx, _ := pool.BeginTx(ctx, nil)
	ctx, outcome := weft.WithTransaction(ctx, tx)
	_ = o.Mail(ctx)
	return outcome.Settle(tx.Commit() == nil)
}

func (o *Orders) handle(ctx context.Context) *gorm.DB {
	if tx, ok := ctx.Value(handleKey{}).(*gorm.DB); ok {
		return tx
	}
	return o.gorm.WithContext(ctx)
}

func update(tx *gorm.DB) {
	tx.Exec("UPDATE") // want
}

func insert(tx *gorm.DB) { tx.Exec("INSERT") }

//weft:audit
func (o *Orders) doSave(ctx context.Context, tx *gorm.DB, bound *gorm.DB, plain *sql.Tx) error {
	tx.Exec("UPDATE") // want
	tx.WithContext(ctx).Exec("UPDATE")
	update(tx)
	bound = bound.WithContext(ctx)
	insert(bound)
	o.handle(ctx).Exec("UPDATE") // want
	o.handle(ctx).WithContext(ctx).Exec("UPDATE")
	_, _ = plain.Exec("UPDATE") // want
	_, _ = plain.ExecContext(ctx, "UPDATE")
	return o.gorm.WithContext(ctx).Transaction(func(own *gorm.DB) error { insert(own); return nil })
}

//weft:auth
func (o *Orders) doTouch(ctx context.Context, tx *gorm.DB) error { tx.Exec("UPDATE"); return nil }
`

func TestGenRefusesWhatCannotSeeALibrarysTransaction(t *testing.T) {
	m := newModule(t, map[string]string{"orders.go": libraryTransactions, "gorm/go.mod": "module gorm.io/gorm\n", "gorm/gorm.go": gormStub})
	m.write("go.mod", m.read("go.mod")+"require gorm.io/gorm v1.0.0\nreplace gorm.io/gorm => ./gorm\n")
	out := m.weft(exitFailed, "gen")
	for i, line := range strings.Split(libraryTransactions, "\n") {
		reported := slices.ContainsFunc(strings.Split(out, "\n"), func(finding string) bool { return strings.Contains(finding, fmt.Sprintf("orders.go:%d:", i+1)) })
		if reported != strings.HasSuffix(line, "// want") {
			t.Errorf("line %d is reported: %t\n%s", i+1, reported, line)
		}
	}
	m.contains(out, "o.Print is called in a library's own transaction", "tx.Exec runs in its caller's transaction", "begin it with WithContext(ctx)")
}
