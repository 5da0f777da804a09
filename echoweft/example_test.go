package echoweft_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/weft/weft"
	"github.com/weft/weft/echoweft"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/store/memstore"
	"github.com/weft/weft/web"
)

func Example() {
	app, err := weft.New("shop", memstore.Use())
	if err != nil {
		panic(err)
	}
	defer func() { _ = app.Stop(context.Background()) }()
	edge, err := web.New(app, web.Config{})
	if err != nil {
		panic(err)
	}
	slowly, err := web.Limit(app, web.LimitConfig{Rule: limit.Rule{Name: "orders", Count: 1, Per: time.Hour, By: limit.User}})
	if err != nil {
		panic(err)
	}

	router := echo.New()
	router.HTTPErrorHandler = echoweft.ErrorHandler
	login := func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			echoweft.SetCaller(c, weft.Caller{User: "ann"}) // verify the user first
			return next(c)
		}
	}
	router.GET("/orders/:id", func(c echo.Context) error {
		return weft.Errorf(weft.NotFound, "there is no order %s", c.Param("id"))
	}, login, echoweft.Middleware(slowly))
	handler := edge.Wrap(router)

	for range 2 {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/orders/7", nil))
		fmt.Println(w.Code, http.StatusText(w.Code))
	}
	// Output:
	// 404 Not Found
	// 429 Too Many Requests
}
