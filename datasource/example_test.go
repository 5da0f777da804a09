package datasource_test

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
)

func Example() {
	primary, err := sql.Open("pgx", "postgres://127.0.0.1:5432/shop") // import the driver too
	if err != nil {
		panic(err)
	}
	defer func() { _ = primary.Close() }()
	replica, err := sql.Open("pgx", "postgres://127.0.0.1:5433/shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = replica.Close() }()
	ctx := context.Background()
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	db, err := datasource.New(app,
		datasource.Source{Name: "primary", DB: primary},
		datasource.Source{Name: "replica", DB: replica, ReplicaOf: "primary"})
	if err != nil {
		panic(err)
	}
	if err := app.Start(ctx); err != nil {
		panic(err)
	}

	var users int
	err = db.On(ctx, "replica", func(ctx context.Context) error {
		return db.QueryRowContext(ctx, "SELECT count(*) FROM users").Scan(&users)
	})
	fmt.Println(users, err)
}
