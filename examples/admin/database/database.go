// Package database opens the service's database and keeps its schema current.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver
)

// A Database is an open database.
type Database struct {
	Primary *sql.DB
	Dialect Dialect
}

// Open returns the SQLite database in dir, and creates both if need be.
func Open(ctx context.Context, dir string) (Database, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Database{}, err
	}
	pool, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.Join(dir, "admin.db"))+
		"?_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=foreign_keys(1)")
	if err != nil {
		return Database{}, err
	}
	db := Database{pool, sqlite}
	if err := db.migrate(ctx); err != nil {
		return Database{}, errors.Join(fmt.Errorf("%s: %w", dir, err), db.Close())
	}
	return db, nil
}

// Close closes the pool.
func (db Database) Close() error { return db.Primary.Close() }
