package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/store/redisstore"
	"github.com/weft/weft/web"
)

// Each request is limited by user, refused if it is a duplicate, reads a cached
// user and leaves an audit row. Both sides have one Redis and one table, and a
// turn ends when its rows have been counted there.

const (
	endpointLimit = 1_000_000 // a minute, which nobody reaches
	orderPath     = "/orders"
)

func endpointCases() []benchCase {
	return []benchCase{
		{name: "endpoint", peer: "the usual glue", goal: 5, stretch: 5, setUp: againstGlue(usualGlue)},
		{name: "endpoint-tuned", peer: "tuned glue", goal: 1.3, stretch: 5, setUp: againstGlue(tunedGlue)},
	}
}

type order struct {
	Number   int64 `json:"number"`
	Customer int64 `json:"customer"`
}

type receipt struct {
	Number int64  `json:"number"`
	Name   string `json:"name"`
}

type orders struct{ weft ordersWeft }

//weft:audit title="Place order" action=insert
//weft:limit count="{endpointLimit}" per=1m by=user
//weft:dedupe
func (o *orders) doPlace(ctx context.Context, order order) (receipt, error) {
	u, err := o.Customer(ctx, order.Customer)
	return receipt{order.Number, u.Name}, err
}

//weft:cache ttl="{cacheTTL}"
func (*orders) doCustomer(_ context.Context, id int64) (user, error) { return loadUser(id), nil }

// serveOrder is the handler of both sides.
func serveOrder(place func(*http.Request, order) (receipt, error)) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+orderPath, func(w http.ResponseWriter, r *http.Request) {
		var o order
		var result receipt
		err := json.NewDecoder(r.Body).Decode(&o)
		if err == nil {
			result, err = place(r, o)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(&result) // the client checks what arrives
	})
	return mux
}

func againstGlue(newGlue func(*rig, backends) (*glue, error)) func(*rig) (work, work, error) {
	return func(r *rig) (work, work, error) {
		redis, redisErr := r.redis()
		db, table, err := auditTable(r)
		if err := errors.Join(redisErr, err); err != nil {
			return nil, nil, err
		}
		o := &orders{}
		var edge *web.Edge
		trail, err := r.startAudited(table, redisstore.Use(redis.URL()), o.weave, func(app *weft.App, _ ...weft.WeaveOption) (err error) {
			edge, err = web.New(app, web.Config{})
			return err
		})
		g, glueErr := newGlue(r, backends{redis.Addr(), db})
		if err := errors.Join(err, glueErr); err != nil {
			return nil, nil, err
		}
		woven, wovenErr := placeOrders(r, edge.Wrap(serveOrder(func(r *http.Request, order order) (receipt, error) {
			return o.Place(weft.WithCaller(r.Context(), weft.Caller{User: r.Header.Get("X-User")}), order)
		})))
		glued, err := placeOrders(r, serveOrder(g.place))
		return landing(db, trail.Flush, webConnections, woven), landing(db, g.flush, webConnections, glued), errors.Join(wovenErr, err)
	}
}

// placeOrders serves h to one user for each connection.
func placeOrders(r *rig, h http.Handler) (share, error) {
	conns, err := r.serve(h)
	var numbers atomic.Int64
	return func(_ context.Context, caller, n int) error {
		var request []byte
		for range n {
			number := numbers.Add(1)
			request = appendPost(request[:0], orderPath, caller, fmt.Sprintf(`{"number":%d,"customer":%d}`, number, firstID+number%idCount))
			if err := conns[caller].exchange(request, fmt.Sprintf(`{"number":%d,"name":"Ann"}`, number)); err != nil {
				return err
			}
		}
		return nil
	}, err
}
