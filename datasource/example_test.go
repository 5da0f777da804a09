package datasource_test

import (
	"context"
	"database/sql"
	"log"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
)

func Example() {
	var (
		app              *weft.App // from weft.New
		primary, replica *sql.DB   // from sql.Open
	)
	db, err := datasource.New(app,
		datasource.Source{Name: "primary", DB: primary},
		datasource.Source{Name: "replica", DB: replica, ReplicaOf: "primary"})
	if err != nil {
		log.Fatal(err)
	}

	var users int
	err = db.On(context.Background(), "replica", func(ctx context.Context) error {
		return db.QueryRowContext(ctx, "SELECT count(*) FROM users").Scan(&users)
	})
	log.Println(users, err)
}
