package echoweft_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weft/weft"
	"github.com/weft/weft/echoweft"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

// Middleware and Handler are tested beside the other routers, in integration/web.
func TestALoginAndARefusal(t *testing.T) {
	edge, err := web.New(wefttest.New(t), web.Config{})
	if err != nil {
		t.Fatal(err)
	}
	router := echo.New()
	router.HTTPErrorHandler = echoweft.ErrorHandler
	router.GET("/", func(c echo.Context) error {
		caller := weft.CallerFrom(c.Request().Context())
		return &weft.Error{Code: weft.RateLimited, Message: caller.User + " at " + caller.Addr.String(), RetryAfter: time.Minute}
	}, func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if user := c.QueryParam("user"); user != "" {
				echoweft.SetCaller(c, weft.Caller{User: user})
				return next(c)
			}
			return echo.ErrUnauthorized
		}
	})
	get := func(url string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		edge.Wrap(router).ServeHTTP(w, httptest.NewRequest(http.MethodGet, url, nil))
		return w
	}
	if w := get("/"); w.Code != http.StatusUnauthorized || strings.Contains(w.Body.String(), " at ") {
		t.Errorf("a stranger gets %d %s", w.Code, w.Body)
	}
	if w := get("/?user=ann"); w.Code != http.StatusTooManyRequests || w.Header().Get("Retry-After") != "60" || !strings.Contains(w.Body.String(), "ann at 192.0.2.1") {
		t.Errorf("a user gets %d %v %s", w.Code, w.Header(), w.Body)
	}
}
