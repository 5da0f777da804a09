package main

//go:generate go tool weft gen

import (
	"context"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/grpc/pricepb"
)

// A catalog is where prices are kept.
type catalog func(ctx context.Context, item string) (cents int64, err error)

// prices is the service. It knows nothing of gRPC, so HTTP handlers may call it too.
type prices struct {
	weft    pricesWeft
	catalog catalog
}

//weft:auth perm=price:read
//weft:limit count=5 per=1m by=user
//weft:cache ttl=1m
func (p *prices) doGet(ctx context.Context, item string) (int64, error) { return p.catalog(ctx, item) }

// pricesServer turns messages into calls of the service.
type pricesServer struct {
	pricepb.UnimplementedPricesServer
	prices *prices
}

func (s pricesServer) Get(ctx context.Context, r *pricepb.GetRequest) (*pricepb.Price, error) {
	cents, err := s.prices.Get(ctx, r.GetItem())
	return &pricepb.Price{Cents: cents}, err
}

func demoCatalog(_ context.Context, item string) (int64, error) {
	if cents, ok := map[string]int64{"tea": 350, "rice": 120}[item]; ok {
		return cents, nil
	}
	return 0, weft.Errorf(weft.NotFound, "there is no such item")
}
