package redisstore_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/redisstore"
)

// Nodes with the same App name and the same Redis share one count.
func ExampleUse() {
	app, err := weft.New("shop", redisstore.Use("redis://127.0.0.1:6379", redisstore.Timeout(time.Second)))
	if err != nil {
		panic(err)
	}
	ctx := context.Background()
	defer func() { _ = app.Stop(ctx) }()
	texts, err := limit.New(app, limit.Rule{Name: "texts", Count: 2, Per: time.Hour})
	if err != nil {
		panic(err)
	}
	if err := app.Start(ctx); err != nil {
		panic(err)
	}

	for range 3 {
		_, err := texts.Allow(ctx, "555-0100")
		fmt.Println("refused:", errors.Is(err, limit.ErrExceeded))
	}
}
