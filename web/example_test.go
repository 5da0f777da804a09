package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/weft/weft"
	"github.com/weft/weft/web"
)

func Example() {
	app, err := weft.New("shop")
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(context.Background()) }()
	edge, err := web.New(app, web.Config{})
	if err != nil {
		panic(err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /users/{id}", web.Handle(func(r *http.Request) (string, error) {
		id, err := web.Path[int64](r, "id")
		if err != nil {
			return "", err
		}
		if id != 1 {
			return "", weft.Errorf(weft.NotFound, "no user %d", id)
		}
		return "Ann", nil
	}))
	handler := edge.Wrap(mux)

	for _, path := range []string{"/users/1", "/users/2"} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
		r.Header.Set("X-Request-Id", "r1")
		handler.ServeHTTP(w, r)
		fmt.Print(w.Code, " ", w.Body)
	}
	// Output:
	// 200 {"code":200,"msg":"ok","data":"Ann"}
	// 404 {"code":404,"msg":"no user 2","requestId":"r1"}
}
