package audit_test

import (
	"context"
	"fmt"
	"os"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
)

func ExampleDo() {
	dir, err := os.MkdirTemp("", "audit") // in production, a folder that lasts
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	sink := audit.SinkFunc(func(_ context.Context, batch []audit.Record) error {
		for _, r := range batch {
			fmt.Println(r.User, r.Title, r.Args, r.Result, r.Status)
		}
		return nil
	})
	app, err := weft.New("shop", audit.Use(audit.Config{Dir: dir, Sink: sink}))
	if err != nil {
		panic(err)
	}
	ctx := weft.WithCaller(context.Background(), weft.Caller{User: "7"})
	defer func() { _ = app.Stop(ctx) }() // ships the backlog
	hiring, err := audit.New(app, audit.Operation{Title: "Hire", Action: audit.ActionInsert})
	if err != nil {
		panic(err)
	}
	if err := app.Start(ctx); err != nil {
		panic(err)
	}

	args := struct{ Name, Password string }{"Ann", "hunter22"}
	if _, err := audit.Do(ctx, hiring, args, func(context.Context) (int, error) { return 42, nil }); err != nil {
		panic(err)
	}
	// Output: 7 Hire {"Name":"Ann","Password":"***"} 42 success
}
