// Package fleet tests the cache of several Apps on real Redis: standalone, as a
// Cluster and under Sentinel, and behind a proxy that fails on request.
package fleet

import (
	"context"

	"github.com/weft/weft"
)

//go:generate go tool weft gen

// A Source holds each product's version.
type Source interface {
	Read(ctx context.Context, ids ...int) (map[int]int, error)
	// Bump raises a version, and returns the new one.
	Bump(ctx context.Context, id int) (int, error)
}

// Products has each of the cache's directives.
type Products struct {
	weft   productsWeft
	source Source
}

// NewProducts returns woven Products.
func NewProducts(app *weft.App, source Source) (*Products, error) {
	p := &Products{source: source}
	return p, p.weave(app)
}

func (p *Products) read(ctx context.Context, id int) (int, error) {
	found, err := p.source.Read(ctx, id)
	return found[id], err
}

//weft:cache name=products key="{id}" ttl=10m shared=true
func (p *Products) doGet(ctx context.Context, id int) (int, error) { return p.read(ctx, id) }

//weft:cache.batch name=products key="{ids}" ttl=10m shared=true
func (p *Products) doGetMany(ctx context.Context, ids []int) (map[int]int, error) {
	return p.source.Read(ctx, ids...)
}

//weft:cache name=products key="remote:{id}" ttl=10m local=false shared=true
func (p *Products) doGetRemote(ctx context.Context, id int) (int, error) { return p.read(ctx, id) }

//weft:cache name=products key="json:{id}" ttl=10m type=json shared=true
func (p *Products) doGetJSON(ctx context.Context, id int) (int, error) { return p.read(ctx, id) }

//weft:cache.evict name=products key="{id}"
//weft:cache.evict name=products key="remote:{id}"
//weft:cache.evict name=products key="json:{id}"
func (p *Products) doChange(ctx context.Context, id int) (int, error) { return p.source.Bump(ctx, id) }

//weft:cache.put name=products key="{id}"
//weft:cache.put name=products key="remote:{id}"
//weft:cache.put name=products key="json:{id}"
func (p *Products) doSave(ctx context.Context, id int) (int, error) { return p.source.Bump(ctx, id) }

//weft:cache.evict name=products all=true
func (p *Products) doChangeAndClear(ctx context.Context, id int) (int, error) {
	return p.source.Bump(ctx, id)
}

// Reports reads Products by way of a replica.
type Reports struct {
	weft     reportsWeft
	products *Products
}

// NewReports returns woven Reports.
func NewReports(app *weft.App, products *Products) (*Reports, error) {
	r := &Reports{products: products}
	return r, r.weave(app)
}

//weft:datasource name=replica
func (r *Reports) doGet(ctx context.Context, id int) (int, error) { return r.products.Get(ctx, id) }
