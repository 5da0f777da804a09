package tx_test

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/tx"
)

func ExampleDo() {
	pool, err := sql.Open("pgx", "postgres://127.0.0.1/shop") // import the driver too
	if err != nil {
		panic(err)
	}
	defer func() { _ = pool.Close() }()
	ctx := context.Background()
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	db, err := datasource.New(app, datasource.Source{Name: "primary", DB: pool})
	if err != nil {
		panic(err)
	}
	if err := app.Start(ctx); err != nil {
		panic(err)
	}

	err = tx.Do(ctx, db, tx.Options{Isolation: tx.Serializable}, func(ctx context.Context) error {
		weft.AfterCommit(ctx, func(context.Context) { fmt.Println("archived") })
		if _, err := db.ExecContext(ctx, "INSERT INTO archive SELECT * FROM orders WHERE done"); err != nil {
			return err
		}
		_, err := db.ExecContext(ctx, "DELETE FROM orders WHERE done")
		return err
	})
	fmt.Println(err)
}
