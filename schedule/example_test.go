package schedule_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/store/memstore"
)

func Example() {
	ctx := context.Background()
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	app, err := weft.New("shop", memstore.Use())
	check(err)
	scheduler, err := schedule.Of(app)
	check(err)
	check(scheduler.Add(schedule.Job{
		Name:    "purge",
		Timings: []schedule.Timing{{Cron: "0 0 10 * * ?", Zone: "GMT+08"}},
		Fleet:   true,
		Run: func(context.Context) error {
			fmt.Println("purging")
			return nil
		},
	}))
	check(scheduler.Pause(ctx, "purge"))
	check(app.Start(ctx))

	_, err = scheduler.RunNow(ctx, "purge")
	check(err)
	for _, job := range scheduler.Jobs() {
		fmt.Println(job.Name, job.Timings[0], job.Paused, job.Runs[0].Outcome)
	}
	check(app.Stop(ctx))
	// Output:
	// purging
	// purge cron="0 0 10 * * ?" zone=GMT+08 true succeeded
}
