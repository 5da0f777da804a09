package ginweft_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/weft/weft"
	"github.com/weft/weft/ginweft"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

// Middleware and Handler are tested beside the other routers, in integration/web.
func TestALoginAndARefusal(t *testing.T) {
	edge, err := web.New(wefttest.New(t), web.Config{})
	if err != nil {
		t.Fatal(err)
	}
	router := gin.New()
	router.GET("/", func(c *gin.Context) {
		if user := c.Query("user"); user != "" {
			ginweft.SetCaller(c, weft.Caller{User: user})
		} else {
			ginweft.Fail(c, weft.Unauthenticated)
		}
	}, func(c *gin.Context) {
		caller := weft.CallerFrom(c.Request.Context())
		ginweft.Fail(c, &weft.Error{Code: weft.RateLimited, Message: caller.User + " at " + caller.Addr.String(), RetryAfter: time.Minute})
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
