package bulkhead_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/bulkhead"
)

func ExampleBulkhead_Do() {
	ctx := context.Background()
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	reports, err := bulkhead.New(app, bulkhead.Config{Name: "reports", Max: 1})
	if err != nil {
		panic(err)
	}

	running, finish, done := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		done <- reports.Do(ctx, "", func(context.Context) error {
			close(running)
			<-finish
			return nil
		})
	}()
	<-running // the first call has the only place
	err = reports.Do(ctx, "", func(context.Context) error { return nil })
	fmt.Println("second call refused:", errors.Is(err, bulkhead.ErrFull))
	close(finish)
	fmt.Println("first call:", <-done)
	// Output:
	// second call refused: true
	// first call: <nil>
}
