package pgxsource_test

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/weft/weft"
	"github.com/weft/weft/pgxsource"
	"github.com/weft/weft/tx"
)

func ExampleNew() {
	pool, err := pgxpool.New(context.Background(), "postgres://127.0.0.1/shop")
	if err != nil {
		panic(err)
	}
	defer pool.Close()
	ctx := context.Background()
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	db, err := pgxsource.New(app, pgxsource.Source{Name: "primary", Pool: pool})
	if err != nil {
		panic(err)
	}
	if err := app.Start(ctx); err != nil {
		panic(err)
	}

	// Both statements find the transaction in their context.
	err = tx.Do(ctx, db, tx.Options{}, func(ctx context.Context) error {
		if _, err := db.Exec(ctx, "UPDATE accounts SET cents = cents - 100 WHERE id = $1", 1); err != nil {
			return err
		}
		_, err := db.Exec(ctx, "UPDATE accounts SET cents = cents + 100 WHERE id = $1", 2)
		return err
	})
	fmt.Println(err)
}
