// Package datasource routes SQL to one of several named databases.
//
//	//weft:datasource name=replica
//	func (u *Users) doList(ctx context.Context) ([]User, error) {
//		rows, err := u.db.QueryContext(ctx, "SELECT …")
//
// The route and the transaction travel in the context, and a [DB] follows them.
// It has the methods of [sql.DB] that sqlc's DBTX and GORM's ConnPool ask for.
// A route never depends on the text of a statement.
//
// Most of its tests need real servers, so they are in the module integration: see data and receipts there.
package datasource

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/internal/sqlfacade"
	"github.com/weft/weft/internal/tasks"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/txn"
)

// A DB runs each statement on the source and in the transaction that its context
// names. It is safe for concurrent use.
type DB struct {
	logger        *slog.Logger
	outbox        *receipt.Outbox
	defaultSource *source
	sources       sync.Map // name to *source
	changing      sync.Mutex
	monitors      tasks.Group
	ends          ends
	facade        *sql.DB
	public        *sql.DB // which a library may close
}

var errTwice = errors.New("datasource: the app has a DB already; give all sources to one New, or use Add")

// New returns the App's DB. The first source is the default. The caller still
// owns each sql.DB, and closes it after the App has stopped.
func New(app *weft.App, sources ...Source) (*DB, error) {
	if len(sources) == 0 {
		return nil, errors.New("datasource: there is no source; pass at least the default one")
	}
	if sources[0].ReplicaOf != "" {
		return nil, fmt.Errorf("datasource: the first source is the default, and %q is a replica; put its primary first", sources[0].Name)
	}
	if _, twice := weft.Lookup[*DB](app, ""); twice {
		return nil, errTwice
	}
	db := &DB{logger: app.Logger(), outbox: receipt.Of(app)}
	db.facade = sqlfacade.Open(routed{db}, nil)
	db.public = sqlfacade.Open(routed{db}, func() sqlfacade.Session { return &pin{conns: map[*pool]*sql.Conn{}} })
	var errs []error
	for _, replicas := range []bool{false, true} { // a replica may be listed before its primary
		for _, s := range sources {
			if (s.ReplicaOf != "") == replicas {
				errs = append(errs, db.Add(s))
			}
		}
	}
	db.defaultSource = db.lookup(sources[0].Name)
	err := errors.Join(errs...)
	if err == nil && errors.Join(weft.Provide(app, "", db), weft.Provide[native.Engine](app, "", engine{db})) != nil {
		err = errTwice
	}
	if err == nil && weft.Provide[txn.Manager](app, "", db) != nil {
		err = errors.New("datasource: the app has another default transaction manager; give that one a name in tx.Use")
	}
	if err == nil {
		err = app.AddHook(context.Background(), weft.Hook{Name: "datasource", Stop: db.stop})
	}
	if err != nil {
		for _, s := range db.all() {
			err = errors.Join(err, s.closeTable(context.Background()))
		}
		return nil, errors.Join(err, db.monitors.Stop(context.Background()), db.facade.Close(), db.public.Close())
	}
	db.meter(app, sources)
	db.outbox.SetRoute(db.tableFor)
	app.AddCarrier(weft.Carrier{Name: "datasource", Capture: db.captureRoute, Restore: db.restoreRoute})
	return db, nil
}

// Of returns the DB that [New] made for the App.
func Of(app *weft.App) (*DB, error) {
	db, ok := weft.Lookup[*DB](app, "")
	if !ok {
		return nil, errors.New("the app has no datasource; call datasource.New or pgxsource.New before weave, and run your SQL on the DB that it returns (in GORM, as the dialector's Conn)")
	}
	return db, nil
}

// stop leaves the facade open for the components that stop later, whose last work
// may need it. Their time ends with ctx, which always has a deadline.
func (db *DB) stop(ctx context.Context) error {
	context.AfterFunc(ctx, func() { _, _ = db.facade.Close(), db.public.Close() }) // their connections cannot fail to close
	return db.monitors.Stop(ctx)
}

// SQL returns a sql.DB that follows the context as the DB does, for sqlx, bun, ent, GORM and
// other libraries that want one. Its transactions are those of [DB.BeginTx]. It has no
// connections of its own, so set limits on the sources' pools. It is the same each time.
func (db *DB) SQL() *sql.DB { return db.public }

// ExecContext is [sql.DB.ExecContext] on the context's route.
func (db *DB) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return statement(ctx, db, execWork(ctx, query, args))
}

// QueryContext is [sql.DB.QueryContext] on the context's route.
func (db *DB) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if hasPgxOption(args) {
		if to, err := db.destination(ctx); err == nil {
			args = to.source.primaryPool().forDriver(args)
		}
	}
	return statement(ctx, db, queryWork(ctx, query, args))
}

// QueryRowContext is [sql.DB.QueryRowContext] on the context's route.
func (db *DB) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if tx, _ := db.current(ctx, sql.TxOptions{ReadOnly: true}); tx != nil && !tx.pool.pgx {
		// A Row hides its Rows, whose error may end the transaction. The facade asks QueryContext.
		return db.facade.QueryRowContext(ctx, query, args...)
	}
	row, err := statement(ctx, db, work[*sql.Row]{query: query, onSQL: func(on executor) (*sql.Row, error) {
		row := on.QueryRowContext(ctx, query, args...)
		return row, row.Err()
	}})
	if row == nil || err != row.Err() { //nolint:errorlint // asks whether it has been wrapped
		return sqlfacade.FailedRow(err)
	}
	return row
}

// PrepareContext returns a statement that follows the route and the transaction
// of the context that it is run with, since sqlc and GORM keep statements and
// use them for every request. The server sees the text only then; whether it
// stays prepared there is up to the driver's own cache.
func (db *DB) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	return db.facade.PrepareContext(ctx, query)
}

// BeginTx begins a transaction on the context's route or, inside a transaction, a savepoint.
// It is for libraries that run transactions of their own, as GORM does for Create and
// Transaction.
//
// Only statements that are run on the result belong to it. If an advised method runs one, its
// advice waits for the transaction's end, as it does for //weft:tx.
func (db *DB) BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error) {
	return db.facade.BeginTx(ctx, options)
}
