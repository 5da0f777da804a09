// Package pgxsource is package datasource for pgx's own pool. Its [DB] has the methods that
// sqlc's pgx mode asks for, and follows the context's route and transaction.
//
//	db, err := pgxsource.New(app, pgxsource.Source{Name: "primary", Pool: pool})
//	queries := store.New(db)
//
// //weft:tx, //weft:datasource, receipts and the console work as they do for a datasource,
// and the errors are that package's.
//
// Its tests need real servers, so they are in the module integration: see data and receipts there.
package pgxsource

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/internal/native"
	"github.com/weft/weft/txn"
)

// A Source is a database with a name. See [datasource.Source].
type Source struct {
	Name string
	Pool *pgxpool.Pool
	// ReplicaOf is the name of the primary, if this is a replica.
	ReplicaOf string
	// NoReceipts keeps the table weft_receipt out of this database.
	NoReceipts bool
}

// A DB runs each statement on the source and in the transaction that its context names. It
// is safe for concurrent use, but a transaction runs one statement at a time.
type DB struct {
	statements
	sources *datasource.DB

	mu    sync.Mutex
	added []addedSource
}

type addedSource struct {
	Source
	db *sql.DB // for weft's background work
}

// New returns the App's DB, in place of [datasource.New]. The first source is the default.
// The caller still owns each pool, and closes it after the App has stopped.
func New(app *weft.App, sources ...Source) (*DB, error) {
	db := &DB{}
	var converted []datasource.Source
	for _, s := range sources {
		if s.Pool == nil {
			db.close()
			return nil, noPool(s)
		}
		converted = append(converted, db.convert(s))
	}
	var err error
	if db.sources, err = datasource.New(app, converted...); err != nil {
		db.close()
		return nil, err
	}
	db.engine, _ = weft.Lookup[native.Engine](app, "")
	db.runner = db.engine
	// Components that stop later still need the pools. Their time ends with ctx.
	stop := func(ctx context.Context) error { context.AfterFunc(ctx, db.close); return nil }
	return db, errors.Join(app.AddHook(context.Background(), weft.Hook{Name: "pgxsource", Stop: stop}), weft.Provide(app, "", db))
}

// Of returns the DB that [New] made for the App.
func Of(app *weft.App) (*DB, error) {
	if db, ok := weft.Lookup[*DB](app, ""); ok {
		return db, nil
	}
	return nil, errors.New("the app has no pgx source; call pgxsource.New")
}

func noPool(s Source) error {
	return fmt.Errorf("pgxsource: the source %q has no Pool; set it", s.Name)
}

func (db *DB) convert(s Source) datasource.Source {
	added := addedSource{s, openDB(s.Pool)}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.added = append(db.added, added)
	return datasource.Source{Name: s.Name, DB: added.db, ReplicaOf: s.ReplicaOf, NoReceipts: s.NoReceipts}
}

// forget closes what convert has opened. That leaves the pools open.
func (db *DB) forget(match func(addedSource) bool) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.added = slices.DeleteFunc(db.added, func(s addedSource) bool { return match(s) && s.db.Close() == nil })
}

func (db *DB) close() { db.forget(func(addedSource) bool { return true }) }

// Add adds a source, or one more replica. See [datasource.DB.Add].
func (db *DB) Add(s Source) error {
	if s.Pool == nil {
		return noPool(s)
	}
	converted := db.convert(s)
	err := db.sources.Add(converted)
	if err != nil {
		db.forget(func(s addedSource) bool { return s.db == converted.DB })
	}
	return err
}

// Remove removes a source, and waits for the work that uses it. After that its pools can be
// closed. See [datasource.DB.Remove].
func (db *DB) Remove(ctx context.Context, name string) error {
	gone := db.find(func(s addedSource) bool { return s.Name == name })
	err := db.sources.Remove(ctx, name)
	if err == nil {
		db.forget(func(s addedSource) bool { return slices.Contains(gone, s) })
	}
	return err
}

// RemoveReplica removes one of the replicas that share a name. See
// [datasource.DB.RemoveReplica].
func (db *DB) RemoveReplica(name string, replica *pgxpool.Pool) error {
	gone := db.find(func(s addedSource) bool { return s.Name == name && s.Pool == replica })
	if len(gone) == 0 {
		return fmt.Errorf("pgxsource: %q has no such replica; pass the pool that it was added with", name)
	}
	err := db.sources.RemoveReplica(name, gone[0].db)
	if err == nil {
		db.forget(func(s addedSource) bool { return s == gone[0] })
	}
	return err
}

func (db *DB) find(match func(addedSource) bool) []addedSource {
	db.mu.Lock()
	defer db.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(db.added), func(s addedSource) bool { return !match(s) })
}

// On calls fn with a context that is routed to the named source.
func (db *DB) On(ctx context.Context, name string, fn func(context.Context) error) error {
	return db.sources.On(ctx, name, fn)
}

// Ping reports whether the default source answers within two seconds.
func (db *DB) Ping(ctx context.Context) error { return db.sources.Ping(ctx) }

// Status pings every pool, and describes them in order of their names.
func (db *DB) Status(ctx context.Context) []datasource.Status { return db.sources.Status(ctx) }

// Current implements [txn.Manager], for package tx.
func (db *DB) Current(ctx context.Context, options sql.TxOptions) (txn.Tx, error) {
	return db.sources.Current(ctx, options)
}

// Transact implements [txn.Manager]. Applications call tx.Do.
func (db *DB) Transact(ctx context.Context, options sql.TxOptions, fn func(context.Context) error) error {
	return db.sources.Transact(ctx, options, fn)
}

// BeginTx is Begin with options. It knows IsoLevel and AccessMode.
func (db *DB) BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error) {
	level := slices.Index(isolations[:], options.IsoLevel)
	if level < 0 || options != (pgx.TxOptions{IsoLevel: options.IsoLevel, AccessMode: options.AccessMode}) {
		return nil, errors.New("pgxsource: BeginTx takes only IsoLevel and AccessMode; set the rest with SET TRANSACTION")
	}
	return db.begin(ctx, sql.TxOptions{Isolation: sql.IsolationLevel(level), ReadOnly: options.AccessMode == pgx.ReadOnly})
}
