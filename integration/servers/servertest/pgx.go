package servertest

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weft/weft/integration/servers"
)

// PgxPool returns pgx's own pool for a PostgreSQL database, and closes it with the test.
func PgxPool(t testing.TB, db *servers.Database) *pgxpool.Pool {
	t.Helper()
	config, err := pgxpool.ParseConfig(db.DSN)
	if err != nil {
		t.Fatal(err)
	}
	config.MaxConns = 16
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}
