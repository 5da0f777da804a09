package breaker_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/breaker"
)

func ExampleBreaker_Do() {
	ctx := context.Background()
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	provider, err := breaker.New(app, breaker.Config{Name: "provider", Min: 2, Window: time.Hour, Open: time.Hour})
	if err != nil {
		panic(err)
	}

	for range 3 {
		err := provider.Do(ctx, "", func(context.Context) error {
			fmt.Println("calling the provider")
			return errors.New("connection refused")
		})
		if errors.Is(err, breaker.ErrOpen) {
			fmt.Println("the breaker is open")
		}
	}
	// Output:
	// calling the provider
	// calling the provider
	// the breaker is open
}
