package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// ownFileSuffix ends the name of the store's own file, beside the application's.
const ownFileSuffix = "-weft"

// openOwnFile returns a pool on that file. SQLite has one writer for each file, so a transaction of
// the application that asked for a limit or a lock in its own would wait for itself.
func (d database) openOwnFile(ctx context.Context) (*sql.DB, error) {
	var path string
	err := d.db.Query(ctx, d.db.Pool, "PRAGMA database_list", nil, func(rows *sql.Rows) error {
		var name, file sql.NullString
		err := rows.Scan(new(int), &name, &file)
		if name.String == "main" {
			path = file.String
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("sqlstore: find SQLite's file: %w", err)
	} else if path == "" {
		return nil, errors.New("sqlstore: this SQLite database is in memory, so no other node can share it; give it a file, or pass memstore.Use() to weft.New")
	}
	if err := createLike(path+ownFileSuffix, path); err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") + ownFileSuffix}
	return sql.OpenDB(connector{d.db.Pool.Driver(), uri.String()}), nil
}

// createLike makes a file as private as another. It opens none that exists, since closing that
// would drop this process's locks on it.
func createLike(path, other string) error {
	info, err := os.Stat(other)
	if err != nil {
		return fmt.Errorf("sqlstore: %w", err)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("sqlstore: the store needs a file beside the database: %w", err)
	}
	return file.Close()
}

type connector struct {
	driver driver.Driver
	dsn    string
}

func (c connector) Connect(context.Context) (driver.Conn, error) { return c.driver.Open(c.dsn) }
func (c connector) Driver() driver.Driver                        { return c.driver }
