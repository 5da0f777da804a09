package main

import (
	"fmt"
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

const ordinaryTransactions = `package shop

import (
	"context"
	"database/sql"

	"github.com/weft/weft/datasource"
	"gorm.io/gorm"
)

type Orders struct {
	weft ordersWeft
	gorm *gorm.DB
	db   *datasource.DB
}

//weft:job name=mail
func (o *Orders) doMail(ctx context.Context) error { return nil }

func (o *Orders) EarlyCommit(ctx context.Context, paid bool) error {
	tx := o.gorm.WithContext(ctx).Begin()
	if paid {
		tx.Commit()
		return nil
	}
	_ = o.Mail(ctx) // after an early return that commits // want
	tx.Commit()
	return nil
}

func (o *Orders) InACase(ctx context.Context, kind int) {
	switch kind {
	case 1:
		tx := o.gorm.WithContext(ctx).Begin()
		_ = o.Mail(ctx) // in a case // want
		tx.Commit()
	}
}

func (o *Orders) InAnIf(ctx context.Context) (err error) {
	var tx *sql.Tx
	if tx, err = o.db.BeginTx(ctx, nil); err != nil {
		return err
	}
	_ = o.Mail(ctx) // begun in an if // want
	return tx.Commit()
}

func (o *Orders) Declared(ctx context.Context) {
	var tx = o.gorm.WithContext(ctx).Begin()
	_ = o.Mail(ctx) // begun in a var // want
	tx.Commit()
}

func (o *Orders) begin(ctx context.Context) *gorm.DB { return o.gorm.WithContext(ctx).Begin() }

func (o *Orders) BegunByAHelper(ctx context.Context) {
	tx := o.begin(ctx)
	_ = o.Mail(ctx) // begun by a helper // want
	tx.Commit()
}

func (o *Orders) CommitInTheElse(ctx context.Context) {
	tx := o.gorm.WithContext(ctx).Begin()
	if err := o.Mail(ctx); err != nil { // in the if whose else commits // want
		tx.Rollback()
	} else {
		tx.Commit()
	}
}

func (o *Orders) NamedCallback(ctx context.Context) error {
	work := func(tx *gorm.DB) error {
		return o.Mail(ctx) // in a callback that has a variable // want
	}
	return o.gorm.WithContext(ctx).Transaction(work)
}

func finish(tx *sql.Tx, err error) error {
	if err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

func (o *Orders) CommittedByAHelper(ctx context.Context) error {
	tx, err := o.db.BeginTx(ctx, nil)
	if err != nil {
		return o.Mail(ctx) // no transaction has begun
	}
	_, err = tx.ExecContext(ctx, "UPDATE")
	if err := finish(tx, err); err != nil {
		return err
	}
	return o.Mail(ctx) // a helper has committed
}

func (o *Orders) OnlyReads(ctx context.Context) error {
	tx, _ := o.db.BeginTx(ctx, nil)
	_ = tx.Rollback()
	return o.Mail(ctx) // after the rollback
}

//weft:tx
func (o *Orders) doPlace(ctx context.Context) error {
	return o.gorm.WithContext(ctx).Transaction(func(*gorm.DB) error {
		return o.Mail(ctx) // under weft:tx, whose commit it waits for
	})
}

type repo struct{ tx *gorm.DB }

//weft:audit
func (o *Orders) doSave(ctx context.Context, tx *gorm.DB) error {
	r := repo{tx}
	r.tx.Exec("UPDATE") // through a field // want
	return nil
}

//weft:audit
func (o *Orders) doUpdate(ctx context.Context, tx *gorm.DB) error {
	db := o.gorm.WithContext(ctx)
	if tx != nil {
		db = tx
	}
	db.Exec("UPDATE") // an optional transaction // want
	return nil
}

//weft:audit
func (o *Orders) doDelete(ctx context.Context, tx *gorm.DB) error {
	if tx == nil {
		tx = o.gorm.WithContext(ctx)
	}
	tx.Exec("DELETE") // a default for a missing transaction // want
	return nil
}
`

func TestGenRefusesWhatCannotSeeALibrarysTransaction(t *testing.T) {
	for name, source := range map[string]string{"the kinds": libraryTransactions, "the flow of control": ordinaryTransactions} {
		t.Run(name, func(t *testing.T) {
			m := newModule(t, map[string]string{"orders.go": source, "gorm/go.mod": "module gorm.io/gorm\n", "gorm/gorm.go": gormStub})
			m.write("go.mod", m.read("go.mod")+"require gorm.io/gorm v1.0.0\nreplace gorm.io/gorm => ./gorm\n")
			out := m.weft(exitFailed, "gen")
			for i, line := range strings.Split(source, "\n") {
				if reported := strings.Contains(out, fmt.Sprintf("orders.go:%d:", i+1)); reported != strings.HasSuffix(line, "// want") {
					t.Errorf("line %d is reported: %t: %s", i+1, reported, strings.TrimSpace(line))
				}
			}
			m.contains(out, "o.Mail is called in a library's own transaction", "tx.Exec runs in its caller's transaction", "begin it with WithContext(ctx)")
		})
	}
}
