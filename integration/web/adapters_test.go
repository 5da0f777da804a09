package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/weft/weft"
	"github.com/weft/weft/echoweft"
	"github.com/weft/weft/web"
	"github.com/weft/weft/wefttest"
)

// Echo's RequestLogger answers an error, to learn its status, and then returns it too.
func TestEchoAnswersAnErrorOnce(t *testing.T) {
	e := echo.New()
	e.HTTPErrorHandler = echoweft.ErrorHandler
	e.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			err := next(c)
			if err != nil {
				c.Error(err)
			}
			return err
		}
	})
	e.POST("/", func(echo.Context) error { return weft.Errorf(weft.NotFound, "no such pet") })
	send(t, "POST", listen(t, must(web.New(wefttest.New(t, quiet), web.Config{})).Wrap(e)), "").want(t, 404, "no such pet")
}

func TestPathValuesAreDecodedOnce(t *testing.T) {
	for name, route := range routers {
		t.Run(name, func(t *testing.T) {
			url := listen(t, must(web.New(wefttest.New(t), web.Config{})).Wrap(route(web.Handle(func(r *http.Request) (string, error) {
				return web.Path[string](r, "id")
			}), nil)))
			for sent, want := range map[string]string{"ann%40example.com": "ann@example.com", "a%20b": "a b", "%2540": "%40", "%2540%40": "%40@"} {
				send(t, "POST", url+"/plain/"+sent, "").want(t, 200, fmt.Sprintf(`"data":%q`, want))
			}
		})
	}
}
