// Package sqlstate keeps small values that expire in the table weft_state, and changes many of
// them atomically in two or three round trips. It keeps nothing in a session.
package sqlstate

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"time"

	"github.com/weft/weft/dialect"
	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/internal/sqlrun"
)

// Component is the table. expires is in Unix microseconds by the database's clock. writers has a
// random token for each of the latest writes, newest first.
func Component() sqlrun.Component {
	return sqlrun.Component{Name: "state", Versions: func(d dialect.Dialect) [][]string {
		create := fmt.Sprintf(`CREATE TABLE IF NOT EXISTS weft_state (
  id %s NOT NULL PRIMARY KEY,
  expires bigint NOT NULL,
  writers %s NOT NULL,
  data %s NOT NULL`, sqlrun.Pick(d, "bytea", "binary(16)", "blob"), sqlrun.Pick(d, "bytea", "varbinary(128)", "blob"), sqlrun.Pick(d, "bytea", "longblob", "blob"))
		if d == dialect.MySQL {
			return [][]string{{create + ",\n  KEY weft_state_expires (expires)\n) ENGINE = InnoDB"}}
		}
		return [][]string{{create + "\n)", "CREATE INDEX IF NOT EXISTS weft_state_expires ON weft_state (expires)"}}
	}}
}

// A Key names a value.
type Key [16]byte

// KeyOf returns the key of a name. It is a digest, since a name may be long or secret.
func KeyOf(app, kind, name string) Key {
	sum := sha256.Sum256(fields.Append(fields.Append(fields.Append(make([]byte, 0, 128), app), kind), name))
	return Key(sum[:len(Key{})])
}

const (
	// An expired row is kept for this long, since its writer may have yet to read it back.
	grace     = 10 * time.Second
	purgeRows = 1000
)

// Purge deletes a batch of expired rows, and reports whether there may be more.
func Purge(ctx context.Context, db sqlrun.DB, on sqlrun.Session) (more bool, _ error) {
	var clock sql.NullInt64
	if err := db.Query(ctx, on, "SELECT "+sqlrun.Clock(db.Dialect), nil, func(rows *sql.Rows) error { return rows.Scan(&clock) }); err != nil {
		return false, err
	}
	before := timeOf(clock).Add(-grace).UnixMicro()
	some := fmt.Sprintf("FROM weft_state WHERE expires < ? ORDER BY expires LIMIT %d", purgeRows)
	result, err := db.Exec(ctx, on, "DELETE "+sqlrun.Pick(db.Dialect,
		"FROM weft_state WHERE ctid = ANY (ARRAY(SELECT ctid "+some+" FOR UPDATE SKIP LOCKED))", some, "FROM weft_state WHERE id IN (SELECT id "+some+")"), before)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n == purgeRows, err
}

func timeOf(clock sql.NullInt64) time.Time {
	if clock.Valid {
		return time.UnixMicro(clock.Int64)
	}
	return time.Now()
}
