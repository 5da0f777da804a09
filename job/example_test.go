package job_test

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/job"
)

func ExampleDefine() {
	var engine weft.Option // from riverjob.Use or asynqjob.Use, which are modules of their own

	ctx := context.Background()
	app, err := weft.New("shop", engine, job.WithQueue("mail", 4))
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	reminders, err := job.Define(app, job.Config{Name: "remind", Queue: "mail"}, func(ctx context.Context, to string) error {
		fmt.Println("reminding", to, "in job", job.RunFrom(ctx).ID)
		return nil
	})
	if err != nil {
		panic(err)
	}
	if err := app.Start(ctx); err != nil {
		panic(err)
	}

	// While Ann's reminder is waiting, a second one with the same key is not stored.
	err = reminders.Enqueue(ctx, "ann@example.com", job.EnqueueOptions{Delay: time.Hour, Unique: "ann"})
	if err != nil {
		panic(err)
	}
}
