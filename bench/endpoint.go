package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/weft/weft"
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
		{name: "endpoint", peer: "the usual glue", goal: 3.3, stretch: 5, spread: true, ours: wovenEndpoint, theirs: gluedEndpoint(usualGlue)},
		{name: "endpoint-tuned", peer: "tuned glue", goal: 0.9, stretch: 5, spread: true, ours: wovenEndpoint, theirs: gluedEndpoint(tunedGlue)},
	}
}

type order struct {
	Number   int64 `json:"number"`
	Customer int64 `json:"customer"`
}

type answer struct {
	Number int64  `json:"number"`
	Name   string `json:"name"`
}

type orders struct{ weft ordersWeft }

//weft:audit title="Place order" action=insert
//weft:limit count="{endpointLimit}" per=1m by=user
//weft:dedupe
func (o *orders) doPlace(ctx context.Context, order order) (answer, error) {
	u, err := o.Customer(ctx, order.Customer)
	return answer{order.Number, u.Name}, err
}

//weft:cache ttl="{cacheTTL}"
func (*orders) doCustomer(_ context.Context, id int64) (user, error) { return loadUser(id), nil }

// serveOrder is the handler of both sides.
func serveOrder(place func(*http.Request, order) (answer, error)) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+orderPath, func(w http.ResponseWriter, r *http.Request) {
		var o order
		var result answer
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

func wovenEndpoint(r *rig) (work, error) {
	store, redisErr := overRedis(r)
	db, table, err := auditTable(r)
	if err := errors.Join(redisErr, err); err != nil {
		return nil, err
	}
	o := &orders{}
	var edge *web.Edge
	trail, err := r.startAudited(table, store, o.weave, defaultEdge(&edge))
	if err != nil {
		return nil, err
	}
	each, err := placeOrders(r, edge.Wrap(serveOrder(func(r *http.Request, order order) (answer, error) {
		return o.Place(weft.WithCaller(r.Context(), weft.Caller{User: r.Header.Get("X-User")}), order)
	})))
	return storing(db, trail.Flush, webConnections, each), err
}

func gluedEndpoint(newGlue func(*rig, *redis.Client, *sql.DB) (*glue, error)) side {
	return func(r *rig) (work, error) {
		client, redisErr := r.goRedis()
		db, _, err := auditTable(r)
		if err := errors.Join(redisErr, err); err != nil {
			return nil, err
		}
		g, err := newGlue(r, client, db)
		if err != nil {
			return nil, err
		}
		each, err := placeOrders(r, serveOrder(g.place))
		return storing(db, g.flush, webConnections, each), err
	}
}

// placeOrders serves h to one user for each connection.
func placeOrders(r *rig, h http.Handler) (share, error) {
	conns, err := r.serve(h)
	var numbers atomic.Int64
	return func(ctx context.Context, caller, n int) error {
		var request []byte
		for range laps(ctx, n) {
			number := numbers.Add(1)
			request = appendPost(request[:0], orderPath, caller, fmt.Sprintf(`{"number":%d,"customer":%d}`, number, firstID+number%idCount))
			if err := conns[caller].exchange(request, fmt.Sprintf(`{"number":%d,"name":"Ann"}`, number)); err != nil {
				return err
			}
		}
		return nil
	}, err
}
