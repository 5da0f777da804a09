package retry_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/retry"
)

func ExampleRetrier_Do() {
	ctx := context.Background()
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	retrier, err := retry.New(app, retry.Config{Name: "sms", Attempts: 3, Backoff: time.Millisecond})
	if err != nil {
		panic(err)
	}

	err = retrier.Do(ctx, func(ctx context.Context) error {
		fmt.Println("attempt", retry.Attempt(ctx))
		if retry.Attempt(ctx) == 1 {
			return errors.New("connection reset") // a fault, so it is tried again
		}
		return weft.Errorf(weft.Invalid, "no such number") // a client's mistake, so it is not
	})
	fmt.Println(err)
	// Output:
	// attempt 1
	// attempt 2
	// no such number
}
