package riverjob_test

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/dialect"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/riverjob"
)

func ExampleUse() {
	pool, err := sql.Open("pgx", "postgres://127.0.0.1/shop") // import the driver too
	if err != nil {
		panic(err)
	}
	defer func() { _ = pool.Close() }()
	ctx := context.Background()
	app, err := weft.New("shop", riverjob.Use(riverjob.Config{DB: pool, Dialect: dialect.Postgres}))
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	done := make(chan struct{}, 1)
	greetings, err := job.Define(app, job.Config{Name: "greet"}, func(_ context.Context, name string) error {
		fmt.Println("hello", name)
		done <- struct{}{}
		return nil
	})
	if err != nil {
		panic(err)
	}
	if err := app.Start(ctx); err != nil { // creates River's tables, and starts the workers
		panic(err)
	}

	if err := greetings.Enqueue(ctx, "Ann", job.EnqueueOptions{}); err != nil {
		panic(err)
	}
	<-done
}
