package data

import (
	"context"
	"database/sql"
	"testing"

	"github.com/lib/pq"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"

	"github.com/weft/weft/datasource"
	"github.com/weft/weft/integration/servers"
	"github.com/weft/weft/integration/servers/servertest"
	"github.com/weft/weft/tx"
	"github.com/weft/weft/wefttest"
)

func onLibPQ(t *testing.T) *datasource.DB {
	t.Parallel()
	pool := servertest.Keep(sql.Open("postgres", servertest.Database(t, shared.Server(t, servers.Postgres)).DSN))(t)
	db, err := datasource.New(wefttest.New(t), datasource.Source{Name: "main", DB: pool})
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func TestLibPQsBulkLoadIsPartOfTheTransaction(t *testing.T) {
	db := onLibPQ(t)
	if _, err := db.ExecContext(t.Context(), "CREATE TABLE bulk (n int PRIMARY KEY)"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		rows          [][]any
		result        error
		fails         bool
		wantRowsAfter int
	}{
		{[][]any{{1}, {2}, nil}, nil, false, 2},
		{[][]any{{3}, nil}, errBody, true, 2},
		{[][]any{{3}}, nil, false, 3}, // closing the statement ends the load
		{[][]any{{4}, {1}}, nil, true, 3},
	} {
		err := tx.Do(t.Context(), db, tx.Options{}, func(ctx context.Context) error {
			stmt, err := db.PrepareContext(ctx, "COPY "+pq.QuoteIdentifier("bulk")+" (n) FROM STDIN")
			if err != nil {
				return err
			}
			defer stmt.Close()
			for _, row := range c.rows {
				if _, err := stmt.ExecContext(ctx, row...); err != nil {
					return err
				}
			}
			return c.result
		})
		var n int
		if countErr := db.QueryRowContext(t.Context(), "SELECT count(*) FROM bulk").Scan(&n); countErr != nil || n != c.wantRowsAfter || c.fails != (err != nil) {
			t.Errorf("%v: got %v, and then %d rows and %v", c.rows, err, n, countErr)
		}
	}
}

func TestGORMMigratesTwiceOnLibPQ(t *testing.T) {
	g, err := gorm.Open(postgres.New(postgres.Config{Conn: onLibPQ(t)}), &gorm.Config{DisableAutomaticPing: true})
	for i := 0; i < 2 && err == nil; i++ {
		err = g.AutoMigrate(&author{}, &book{})
	}
	if err != nil {
		t.Fatal(err)
	}
}
