package main

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/examples/admin/demologin"
	"github.com/weft/weft/examples/admin/province"
	"github.com/weft/weft/examples/admin/reply"
	"github.com/weft/weft/examples/admin/user"
)

const maxBody = 1 << 20

// routes builds each subject's service and gives it its paths.
func routes(app *weft.App, db *datasource.DB, login *demologin.Login) (http.Handler, error) {
	provinces, err := province.NewService(app, db)
	if err != nil {
		return nil, err
	}
	users, err := user.NewService(app, db)
	if err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	route := func(pattern string, handle func(context.Context, *http.Request) (any, error)) {
		mux.Handle(pattern, reply.Handler(app.Logger(), func(r *http.Request) (any, error) {
			ctx, err := login.Context(r)
			if err != nil {
				return nil, err
			}
			return handle(ctx, r)
		}))
	}
	route("GET /provinces", func(ctx context.Context, _ *http.Request) (any, error) {
		return provinces.List(ctx)
	})
	route("GET /provinces/{code}/areas", func(ctx context.Context, r *http.Request) (any, error) {
		return provinces.Areas(ctx, r.PathValue("code"))
	})
	route("GET /users", func(ctx context.Context, r *http.Request) (any, error) {
		page, err := number("page", cmp.Or(r.URL.Query().Get("page"), "1"))
		if err != nil {
			return nil, err
		}
		return users.List(ctx, page)
	})
	route("GET /users/{id}", func(ctx context.Context, r *http.Request) (any, error) {
		id, err := number("id", r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		return users.Get(ctx, id)
	})
	route("PUT /users/{id}", func(ctx context.Context, r *http.Request) (any, error) {
		id, err := number("id", r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		var change user.Change
		body := json.NewDecoder(io.LimitReader(r.Body, maxBody))
		body.DisallowUnknownFields()
		if err := body.Decode(&change); err != nil {
			return nil, weft.Wrap(weft.Invalid, `the body is malformed; send {"nickName": "…"} and no other field`, err)
		}
		return users.Update(ctx, id, change)
	})
	return mux, nil
}

func number(name, text string) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, weft.Wrap(weft.Invalid, name+" is malformed; give a whole number", err)
	}
	return n, nil
}
