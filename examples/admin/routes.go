package main

import (
	"embed"
	"errors"
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/console"
	"github.com/weft/weft/examples/admin/demologin"
	"github.com/weft/weft/examples/admin/notice"
	"github.com/weft/weft/examples/admin/province"
	"github.com/weft/weft/examples/admin/rate"
	"github.com/weft/weft/examples/admin/user"
	"github.com/weft/weft/web"
	"github.com/weft/weft/web/xss"
)

//go:embed avatars
var avatars embed.FS

// routes gives each service its paths, and puts the web stack around them.
func routes(app *weft.App, s services) (http.Handler, error) {
	edge, edgeErr := web.New(app, web.Config{
		// Scripts are cleaned out of notices, and refused elsewhere. The console escapes
		// all that it shows, and its operators may need to search for markup.
		XSS: xss.Config{Clean: []string{"/notices"}, Except: []string{"/weft/**"}},
		// Only pages of these hosts may embed an avatar. Put your own here.
		Referer: &web.RefererConfig{Paths: []string{"/avatars/**"}, Hosts: []string{"localhost", "127.0.0.1"}},
	})
	once, onceErr := web.Dedupe(app, web.DedupeConfig{Transactional: true})
	monitor, monitorErr := console.New(app, console.Config{Authorize: s.operators})
	if err := errors.Join(edgeErr, onceErr, monitorErr); err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	mux.Handle("/weft/", monitor)
	mux.Handle("GET /debug/{profile}", profiles(s.operators))
	mux.Handle("GET /ready", console.Ready(app))

	mux.Handle("POST /login", web.Handle(func(r *http.Request) (string, error) {
		credentials, err := web.JSON[demologin.Credentials](r)
		if err != nil {
			return "", err
		}
		return s.login.Login(r.Context(), credentials)
	}))
	mux.Handle("POST /logout", web.Handle(func(r *http.Request) (struct{}, error) {
		return struct{}{}, s.login.Logout(r.Context(), demologin.Token(r))
	}))

	mux.Handle("GET /provinces", web.Handle(func(r *http.Request) ([]province.Province, error) {
		return s.provinces.List(r.Context())
	}))
	mux.Handle("GET /provinces/{code}/areas", web.Handle(func(r *http.Request) ([]province.Area, error) {
		return s.provinces.Areas(r.Context(), r.PathValue("code"))
	}))

	mux.Handle("GET /rates/{currency}", web.Handle(func(r *http.Request) (rate.Rate, error) {
		return s.rates.Get(r.Context(), r.PathValue("currency"))
	}))

	mux.Handle("GET /users", web.Handle(func(r *http.Request) (web.Page[user.User], error) {
		paging, err := web.PagingOf(r)
		if err != nil {
			return web.Page[user.User]{}, err
		}
		return s.users.List(r.Context(), paging)
	}))
	mux.Handle("POST /users", web.Handle(func(r *http.Request) (user.User, error) {
		draft, err := web.JSON[user.Draft](r)
		if err != nil {
			return user.User{}, err
		}
		return s.users.Create(r.Context(), draft)
	}))
	mux.Handle("GET /users/{id}", web.Handle(func(r *http.Request) (user.User, error) {
		id, err := web.Path[int64](r, "id")
		if err != nil {
			return user.User{}, err
		}
		return s.users.Get(r.Context(), id)
	}))
	mux.Handle("PUT /users/{id}", web.Handle(func(r *http.Request) (user.User, error) {
		id, idErr := web.Path[int64](r, "id")
		change, changeErr := web.JSON[user.Change](r)
		if err := errors.Join(idErr, changeErr); err != nil {
			return user.User{}, err
		}
		return s.users.Update(r.Context(), id, change)
	}))
	mux.Handle("DELETE /users/{id}", web.Handle(func(r *http.Request) (user.User, error) {
		id, err := web.Path[int64](r, "id")
		if err != nil {
			return user.User{}, err
		}
		return s.users.Remove(r.Context(), id)
	}))
	mux.Handle("GET /avatars/{file}", http.FileServerFS(avatars))

	mux.Handle("GET /notices", web.Handle(func(r *http.Request) ([]notice.Notice, error) {
		return s.notices.Latest(r.Context())
	}))
	// A double click posts once, and a retry with an Idempotency-Key gets the first answer.
	mux.Handle("POST /notices", once(web.Handle(func(r *http.Request) (notice.Notice, error) {
		draft, err := web.JSON[notice.Draft](r)
		if err != nil {
			return notice.Notice{}, err
		}
		return s.notices.Post(r.Context(), draft)
	})))
	return edge.Wrap(s.login.Identify(mux)), nil
}
