package main

import (
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"

	"github.com/weft/weft"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/web"
)

func webCases() []benchCase {
	return []benchCase{{name: "web-stack", peer: "bare JSON handler", goal: 0.8, callers: webConnections, setUp: setUpWebStack}}
}

const profileJSON = `{"id":42,"name":"Ann O'Brien","email":"ann@example.com","roles":["editor","viewer"],"remark":"Joined the Hangzhou office in May."}`

// echoProfile is the handler of both sides.
func echoProfile(w http.ResponseWriter, r *http.Request) {
	var profile struct {
		ID     int64    `json:"id"`
		Name   string   `json:"name"`
		Email  string   `json:"email"`
		Roles  []string `json:"roles"`
		Remark string   `json:"remark"`
	}
	if err := json.NewDecoder(r.Body).Decode(&profile); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(&profile) // the client checks what arrives
}

func setUpWebStack(r *rig) (work, work, error) {
	var edge *web.Edge
	err := r.start(memstore.Use(), func(app *weft.App, _ ...weft.WeaveOption) (err error) {
		edge, err = web.New(app, web.Config{})
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /profile", echoProfile)
	stacked, err := postProfiles(r, edge.Wrap(mux))
	if err != nil {
		return nil, nil, err
	}
	plain, err := postProfiles(r, mux)
	return stacked, plain, err
}

// postProfiles serves h, and gives each caller a connection.
func postProfiles(r *rig, h http.Handler) (work, error) {
	conns, err := r.serve(h)
	var callers atomic.Int64
	request := appendPost(nil, "/profile", 1, profileJSON)
	return func(_ context.Context, n int) error {
		conn := conns[callers.Add(1)%webConnections]
		for range n {
			if err := conn.exchange(request, profileJSON); err != nil {
				return err
			}
		}
		return nil
	}, err
}
