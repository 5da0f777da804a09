// Package tx runs methods in database transactions.
//
//	//weft:tx
//	func (a *Accounts) doTransfer(ctx context.Context, from, to, cents int64) error
//
// The transaction is on the context's datasource, and every statement that a
// datasource.DB runs for that database with that context is part of it. An
// error or a panic rolls it back. [weft.AfterCommit] and [weft.AfterRollback]
// add work that waits for its end. Errors about that end, such as
// datasource.ErrConflict, are package datasource's.
//
// Another data layer implements [txn.Manager], and is given to the App with [Use].
package tx

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"

	"github.com/weft/weft"
	"github.com/weft/weft/txn"
)

// Stage is where a transaction begins: innermost.
const Stage = weft.StageTx

var (
	// ErrNoTransaction is returned by [Mandatory] work outside a transaction.
	ErrNoTransaction = errors.New("tx: propagation=mandatory, and no transaction is open on this database; call it from one")
	// ErrInTransaction is returned by [Never] work inside a transaction.
	ErrInTransaction = errors.New("tx: propagation=never, and a transaction is open; call it before or after")
)

// Propagation says what to do about a transaction that is open on the same database.
type Propagation int

// The propagations.
const (
	// Required joins it, or begins one. If joined work fails, the transaction
	// rolls back even if the failure is ignored.
	Required Propagation = iota
	// New begins another, which ends by itself, on a second connection.
	New
	// Nested sets a savepoint in it, or begins one. A failure undoes only the
	// work since the savepoint.
	Nested
	// Mandatory joins it, or fails.
	Mandatory
	// Never fails if one is open on any database, and begins none.
	Never
)

// Isolation is a transaction's isolation level.
type Isolation sql.IsolationLevel

// The isolation levels.
const (
	Default         = Isolation(sql.LevelDefault) // the database's
	ReadUncommitted = Isolation(sql.LevelReadUncommitted)
	ReadCommitted   = Isolation(sql.LevelReadCommitted)
	RepeatableRead  = Isolation(sql.LevelRepeatableRead)
	Serializable    = Isolation(sql.LevelSerializable)
)

// Options are the arguments of //weft:tx and of [Do].
type Options struct {
	Propagation Propagation
	// Isolation cannot be raised by work that joins a transaction.
	Isolation Isolation
	// ReadOnly makes the database refuse writes, and lets a replica serve unless
	// the transaction is [Serializable].
	ReadOnly bool
	// Manager is the name that was given to [Use], for an App that has several data
	// layers. [Do] is passed its manager, and does not read this.
	Manager string
}

func (o Options) validate() error {
	switch {
	case o.Propagation < Required || o.Propagation > Never:
		return fmt.Errorf("propagation %d is unknown; use one of package tx's constants", o.Propagation)
	case o.Propagation == Never && (o.Isolation != Default || o.ReadOnly):
		return errors.New("propagation=never begins no transaction; leave out isolation and readonly")
	}
	return nil
}

// Use makes m run the transactions of //weft:tx manager=name. With an empty name it
// is the default, in place of the App's datasource.
func Use(name string, m txn.Manager) weft.Option {
	return func(app *weft.App) error {
		if m == nil || weft.Provide(app, name, m) != nil {
			return fmt.Errorf("tx: the manager %q is nil, or is given twice; give each manager its own name", name)
		}
		return nil
	}
}

func managerOf(app *weft.App, o Options) (txn.Manager, error) {
	m, ok := weft.Lookup[txn.Manager](app, o.Manager)
	switch {
	case ok:
		return m, o.validate()
	case o.Manager != "":
		return nil, fmt.Errorf("the app has no transaction manager %q; pass tx.Use(%[1]q, manager) to weft.New", o.Manager)
	default:
		return nil, errors.Join(o.validate(), errors.New("the app has no datasource; call datasource.New before weave, "+
			"and run your SQL on the DB that it returns (in GORM, as the dialector's Conn). For another data layer, pass tx.Use to weft.New"))
	}
}

// Do calls fn in a transaction of m, such as a *datasource.DB. It is what //weft:tx does.
func Do(ctx context.Context, m txn.Manager, o Options, fn func(context.Context) error) error {
	if err := o.validate(); err != nil {
		return fmt.Errorf("tx: %w", err)
	}
	options := sql.TxOptions{Isolation: sql.IsolationLevel(o.Isolation), ReadOnly: o.ReadOnly}
	current, err := m.Current(ctx, options)
	switch {
	case err != nil:
		return err
	case o.Propagation == Never && weft.InTransaction(ctx):
		return ErrInTransaction
	case o.Propagation == Never:
		return fn(ctx)
	case o.Propagation == Mandatory && current == nil:
		return ErrNoTransaction
	}
	entered := func(ctx context.Context) error {
		if err := txn.Enter(ctx, nil); err != nil {
			return err
		}
		return fn(ctx)
	}
	switch {
	case o.Propagation == New || current == nil:
		return m.Transact(ctx, options, entered)
	case o.Propagation == Nested:
		return current.Nest(ctx, options, entered)
	}
	var refusal error // such as of a duplicate, which leaves the transaction fit to commit
	err = current.Join(ctx, options, func(ctx context.Context) error {
		if refusal = txn.Enter(ctx, nil); refusal != nil {
			return nil //nolint:nilerr // it is returned below
		}
		return fn(ctx)
	})
	return cmp.Or(refusal, err)
}

// Aspect is //weft:tx. If the commit fails, the method's result is dropped.
func Aspect(site *weft.Site, o Options) error {
	manager, err := managerOf(site.App(), o)
	method := weft.SiteState[txn.Method](site)
	method.Transactional = !o.ReadOnly && o.Propagation != Never
	if method.Repeated && o.Propagation == Mandatory {
		err = errors.Join(err, errors.New("propagation=mandatory runs in the caller's transaction, where retry does nothing; move retry to the method that begins that"))
	}
	site.Around(Stage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			succeeded := false
			err := Do(ctx, manager, o, func(ctx context.Context) error {
				err := method.Body(ctx, result, func(ctx context.Context) error { return next(ctx, args, result) })
				succeeded = err == nil
				return err
			})
			if succeeded && err != nil {
				reflect.ValueOf(result).Elem().SetZero()
			}
			return err
		}
	})
	return err
}
