package receipt_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/receipt"
	"github.com/weft/weft/tx"
)

func ExampleOutbox_Add() {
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
	outbox := receipt.Of(app)
	err = outbox.Handle("event1", func(_ context.Context, events [][]byte) error {
		fmt.Printf("publishing %s\n", events) // an event may come twice
		return nil
	})
	if err != nil {
		panic(err)
	}
	if err := app.Start(ctx); err != nil {
		panic(err)
	}

	// The event is published if, and only if, the UPDATE commits.
	err = tx.Do(ctx, db, tx.Options{}, func(ctx context.Context) error {
		if !outbox.Add(ctx, "event1", []byte("order 7 is paid")) {
			return errors.New("the database keeps no receipts")
		}
		_, err := db.ExecContext(ctx, "UPDATE orders SET paid = true WHERE id = 7")
		return err
	})
	fmt.Println(err)
}
