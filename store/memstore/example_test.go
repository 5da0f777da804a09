package memstore_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/memstore"
)

func ExampleUse() {
	app, err := weft.New("shop", memstore.Use(memstore.CacheBytes(64<<20)))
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
	// Output:
	// refused: false
	// refused: false
	// refused: true
}
