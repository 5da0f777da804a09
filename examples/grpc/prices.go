package main

//go:generate go tool weft gen

import (
	"context"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/grpc/pricepb"
)

// A catalog is where prices are kept.
type catalog func(ctx context.Context, item string) (cents int64, err error)

// prices advises the interface that protoc has generated.
type prices interface {
	pricepb.PricesServer

	//weft:auth perm=price:read
	//weft:limit count=5 per=1m by=user
	//weft:cache key="{r.GetItem()}" ttl=1m
	Get(ctx context.Context, r *pricepb.GetRequest) (*pricepb.Price, error)
}

type pricesServer struct {
	pricepb.UnimplementedPricesServer
	catalog catalog
}

func (s pricesServer) Get(ctx context.Context, r *pricepb.GetRequest) (*pricepb.Price, error) {
	cents, err := s.catalog(ctx, r.GetItem())
	return &pricepb.Price{Cents: cents}, err
}

func demoCatalog(_ context.Context, item string) (int64, error) {
	if cents, ok := map[string]int64{"tea": 350, "rice": 120}[item]; ok {
		return cents, nil
	}
	return 0, weft.Errorf(weft.NotFound, "there is no such item")
}
