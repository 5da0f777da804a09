package asynqjob_test

import (
	"context"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/job"
	"github.com/weft/weft/job/asynqjob"
)

func ExampleUse() {
	ctx := context.Background()
	app, err := weft.New("shop", asynqjob.Use(asynqjob.Config{URL: "redis://127.0.0.1:6379"}))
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
	if err := app.Start(ctx); err != nil { // starts the workers
		panic(err)
	}

	if err := greetings.Enqueue(ctx, "Ann", job.EnqueueOptions{}); err != nil {
		panic(err)
	}
	<-done
}
