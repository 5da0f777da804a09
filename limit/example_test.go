package limit_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/memstore"
)

func ExampleLimiter() {
	ctx := context.Background()
	app, err := weft.New("shop", memstore.Use())
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	texts, err := limit.New(app, limit.Rule{Name: "texts", Count: 2, Per: time.Hour})
	if err != nil {
		panic(err)
	}

	for _, phone := range []string{"555-0100", "555-0100", "555-0100", "555-0199"} {
		decision, err := texts.Allow(ctx, phone)
		if errors.Is(err, limit.ErrExceeded) {
			fmt.Println(phone, "must wait", decision.Reset.Round(time.Hour))
		} else {
			fmt.Println(phone, "has", decision.Remaining, "left")
		}
	}
	// Output:
	// 555-0100 has 1 left
	// 555-0100 has 0 left
	// 555-0100 must wait 1h0m0s
	// 555-0199 has 1 left
}
