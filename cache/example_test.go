package cache_test

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/store/memstore"
)

func ExampleCache() {
	ctx := context.Background()
	app, err := weft.New("shop", memstore.Use())
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(ctx) }()
	prices, err := cache.New[string, int](app, cache.Config{Name: "prices", TTL: time.Minute})
	if err != nil {
		panic(err)
	}
	load := func(_ context.Context, item string) (int, error) {
		fmt.Println("loading", item)
		return 250, nil
	}

	fmt.Println(prices.Get(ctx, "tea", load))
	fmt.Println(prices.Get(ctx, "tea", load))
	prices.Evict(ctx, "tea")
	fmt.Println(prices.Get(ctx, "tea", load))
	// Output:
	// loading tea
	// 250 <nil>
	// 250 <nil>
	// loading tea
	// 250 <nil>
}
