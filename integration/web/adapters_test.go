package web_test

import (
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/labstack/echo/v4"

	"github.com/weft/weft/web"
)

// These are the adapters of docs/web.md, to the letter.

func ForGin(middleware web.Middleware) gin.HandlerFunc {
	return func(c *gin.Context) {
		outer, passed := c.Writer, false
		defer func() { c.Writer = outer }()
		middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			c.Request, c.Writer = r, ginWriter{outer, w}
			c.Next()
			if passed = true; outer.Status() != http.StatusOK {
				w.WriteHeader(outer.Status()) // a status without a body
			}
		})).ServeHTTP(outer, c.Request)
		if !passed {
			c.Abort() // or Gin would run the handler after a refusal
		}
	}
}

// ginWriter sends a handler's output through the middleware's writer.
type ginWriter struct {
	gin.ResponseWriter
	through http.ResponseWriter
}

func (w ginWriter) Write(p []byte) (int, error) {
	w.through.WriteHeader(w.Status())
	return w.through.Write(p)
}

func (w ginWriter) WriteString(s string) (int, error) { return w.Write([]byte(s)) }

func GinHandler(h http.Handler) gin.HandlerFunc {
	return func(c *gin.Context) {
		for _, p := range c.Params {
			c.Request.SetPathValue(p.Key, p.Value)
		}
		h.ServeHTTP(c.Writer, c.Request)
	}
}

func ForEcho(middleware web.Middleware) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return echo.WrapMiddleware(middleware)(func(c echo.Context) error {
			if err := next(c); err != nil {
				c.Error(err) // now, while the middleware can see it
			}
			return nil
		})
	}
}

func EchoHandler(h http.Handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		for _, name := range c.ParamNames() {
			c.Request().SetPathValue(name, c.Param(name))
		}
		h.ServeHTTP(c.Response(), c.Request())
		return nil
	}
}
