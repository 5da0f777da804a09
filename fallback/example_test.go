package fallback_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/fallback"
)

func ExampleDo() {
	ctx := context.Background()
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	rates := fallback.New(app, "rates")
	usual := func(context.Context, error) (float64, error) { return 7.1, nil }

	// A fault gets the other answer.
	fmt.Println(fallback.Do(ctx, rates, func(context.Context) (float64, error) {
		return 0, errors.New("connection refused")
	}, usual))
	// A client's mistake reaches the caller.
	fmt.Println(fallback.Do(ctx, rates, func(context.Context) (float64, error) {
		return 0, weft.Errorf(weft.Invalid, "unknown currency")
	}, usual))
	// Output:
	// 7.1 <nil>
	// 0 unknown currency
}
