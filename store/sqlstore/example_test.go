package sqlstore_test

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/sqlstore"
)

func ExampleNewAudit() {
	db, err := sql.Open("pgx", "postgres://127.0.0.1/shop") // import the driver too
	if err != nil {
		panic(err)
	}
	defer func() { _ = db.Close() }()
	table, err := sqlstore.NewAudit(sqlstore.Config{DB: db, Dialect: dialect.Postgres}, "shop")
	if err != nil {
		panic(err)
	}
	app, err := weft.New("shop",
		audit.Use(audit.Config{Dir: "/var/lib/shop/audit", Sink: table}),
		table.Retain(180*24*time.Hour))
	if err != nil {
		panic(err)
	}
	ctx := context.Background()
	defer func() { _ = app.Stop(ctx) }()
	if err := app.Start(ctx); err != nil {
		panic(err)
	}

	fmt.Println(table.Find(ctx, audit.Query{User: "7"}))
}

func ExampleLockSchema() {
	script, err := sqlstore.LockSchema(dialect.Postgres, sqlstore.LockTable("jobs.locks"))
	if err != nil {
		panic(err)
	}
	first, _, _ := strings.Cut(script, ";")
	fmt.Println(first)
	// Output:
	// CREATE TABLE IF NOT EXISTS jobs.locks (
	//   name varchar(64) NOT NULL,
	//   lock_until timestamp NOT NULL,
	//   locked_at timestamp NOT NULL,
	//   locked_by varchar(255) NOT NULL,
	//   PRIMARY KEY (name)
	// )
}

func ExampleUse() {
	pool, err := sql.Open("pgx", "postgres://127.0.0.1/shop") // import the driver too
	if err != nil {
		panic(err)
	}
	defer func() { _ = pool.Close() }()
	ctx := context.Background()
	app, err := weft.New("shop", sqlstore.Use(sqlstore.Config{DB: pool, Dialect: dialect.Postgres}))
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	texts, err := limit.New(app, limit.Rule{Name: "texts", Count: 2, Per: time.Hour})
	if err != nil {
		panic(err)
	}
	if err := app.Start(ctx); err != nil {
		panic(err)
	}

	// All nodes whose App is named "shop" share this count.
	decision, err := texts.Allow(ctx, "555-0100")
	fmt.Println(decision.Remaining, err)
}
