package fleet

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/sqlerr"
	"github.com/weft/weft/internal/sqlrun"
)

const (
	timeout    = 5 * time.Second
	purgeEvery = time.Hour
)

// id is a digest of the App's name and the value's. expires is in Unix seconds.
func component() sqlrun.Component {
	return sqlrun.Component{Name: "state", Versions: func(d dialect.Dialect) [][]string {
		return [][]string{{"CREATE TABLE IF NOT EXISTS weft_state (\n  id varchar(64) NOT NULL PRIMARY KEY,\n  expires bigint NOT NULL,\n  data " +
			sqlrun.Pick(d, "bytea", "longblob", "blob") + " NOT NULL\n)"}}
	}}
}

// Schema returns the statements that set up the table, for those who migrate by hand. They are safe to repeat.
func Schema(d dialect.Dialect) (string, error) {
	if err := sqlrun.Check(d); err != nil {
		return "", fmt.Errorf("fleet: %w", err)
	}
	return component().Script(d), nil
}

type sqlStore struct {
	app     string
	borrow  func(context.Context, func(*sql.DB, dialect.Dialect) error) error
	current atomic.Bool  // the table is set up
	worked  atomic.Bool  // it may hold values, so no error is a reason to do without it
	purged  atomic.Int64 // when
}

func (s *sqlStore) Swap(ctx context.Context, name, old, next string, ttl time.Duration) (found string, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(s.app+"/"+name)))
	err = s.borrow(ctx, func(pool *sql.DB, d dialect.Dialect) (err error) {
		db := sqlrun.DB{Pool: pool, Dialect: d, Timeout: timeout}
		if err = s.prepare(ctx, db); err == nil {
			found, err = swap(ctx, db, id, old, next, ttl)
		}
		if s.current.Store(err == nil); err == nil {
			s.worked.Store(true)
		} else if !s.worked.Load() && ctx.Err() == nil && isRefusal(err) {
			return fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("fleet: %w", err)
	}
	return found, nil
}

// isRefusal reports whether the database has answered, and would give the same answer again.
func isRefusal(err error) bool {
	reply := sqlerr.Of(err)
	passing := sqlerr.Down(err) || reply.Clashed() || reply.LockTimedOut() || reply.ReadOnly()
	return reply.From != 0 && !passing || errors.Is(err, sqlrun.ErrNewerSchema)
}

func (s *sqlStore) prepare(ctx context.Context, db sqlrun.DB) error {
	if !s.current.Load() {
		if err := db.SetUp(ctx, component(), "let this account create tables, or have the owner run the result of fleet.Schema"); err != nil {
			return err
		}
	}
	if now, last := time.Now().Unix(), s.purged.Load(); now-last > int64(purgeEvery.Seconds()) && s.purged.CompareAndSwap(last, now) {
		_, _ = db.Exec(ctx, db.Pool, "DELETE FROM weft_state WHERE expires < ?", now) // those rows are ignored anyway
	}
	return nil
}

// swap goes round again only when another node has changed the row.
func swap(ctx context.Context, db sqlrun.DB, id, old, next string, ttl time.Duration) (string, error) {
	for {
		var data []byte
		var expires int64
		exists, now := false, time.Now()
		err := db.Query(ctx, db.Pool, "SELECT data, expires FROM weft_state WHERE id = ?", []any{id}, func(rows *sql.Rows) error {
			exists = true
			return rows.Scan(&data, &expires)
		})
		found, until := string(data), now.Add(ttl).Unix()
		if expires < now.Unix() {
			found = ""
		}
		if err != nil || found != old || old == next && (next == "" || until == expires) {
			return found, err
		}
		statement, args := "UPDATE weft_state SET data = ?, expires = ? WHERE id = ? AND data = ? AND expires = ?", []any{[]byte(next), until, id, data, expires}
		switch {
		case !exists: // the row is made first, since MySQL may count a skipped one as affected
			statement, args = "INSERT INTO weft_state (id, expires, data) VALUES (?, 0, ?)"+sqlrun.OrSkip(db.Dialect, "id"), []any{id, []byte{0}}
		case next == "":
			statement, args = "DELETE FROM weft_state WHERE id = ? AND data = ? AND expires = ?", args[2:]
		}
		result, err := db.Exec(ctx, db.Pool, statement, args...)
		if err != nil {
			return "", err
		}
		if n, err := result.RowsAffected(); err != nil || exists && n > 0 {
			return found, err
		}
	}
}
