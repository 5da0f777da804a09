package main

import (
	"database/sql"
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/examples/admin/province"
	"github.com/weft/weft/examples/admin/reply"
)

// routes builds each subject's service and gives it its paths.
func routes(app *weft.App, db *sql.DB) (http.Handler, error) {
	provinces, err := province.NewService(app, db)
	if err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	mux.Handle("GET /provinces", reply.Handler(app.Logger(), func(r *http.Request) ([]province.Province, error) {
		return provinces.List(r.Context())
	}))
	return mux, nil
}
